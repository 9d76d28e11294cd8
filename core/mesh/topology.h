// How the triangles of a mesh hang together.
#pragma once

#include <functional>

#include "core/base/disjoint_sets.h"
#include "core/geometry/triangle_mesh.h"

namespace kiln {

// One triangle's use of an edge.
struct EdgeUse {
  std::uint32_t from = 0, to = 0;
  std::uint32_t triangle = 0;
};

// Calls `visit` once for each edge, with all its uses.
void for_each_edge(const TriangleMesh& mesh, const std::function<void(std::span<const EdgeUse>)>& visit);

// The edges that only one triangle has: the rims of holes and sheets.
std::vector<EdgeUse> open_edges(const TriangleMesh& mesh);

// How many more of the uses run the way of the first than against it.
int imbalance(std::span<const EdgeUse> uses);

// Drops the vertices that no triangle uses. Returns the former index of each that is left.
std::vector<std::uint32_t> drop_unused_vertices(TriangleMesh& mesh);

void append(TriangleMesh& mesh, const TriangleMesh& more);

inline void flip(Triangle& triangle) { std::swap(triangle[1], triangle[2]); }

}  // namespace kiln
