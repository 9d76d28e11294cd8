#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/geometry/triangle_mesh.h"

namespace kiln {

// A list of indices for each of a number of items, in one array.
struct IndexLists {
  std::vector<std::uint32_t> starts{0};
  std::vector<std::uint32_t> indices;

  std::span<const std::uint32_t> operator[](std::size_t item) const {
    return {indices.data() + starts[item], indices.data() + starts[item + 1]};
  }
};

// A convex polyhedron. Coplanar triangles are joined, so a box has six faces.
struct ConvexHull {
  std::vector<Vec3> vertices;
  std::vector<Vec3> face_normals;  // unit, outward
  IndexLists face_vertices;        // counter-clockwise seen from outside
  IndexLists vertex_faces;
  IndexLists vertex_neighbours;  // along edges: climbing them reaches the farthest vertex in any direction
};

// The vertices are some of the points, in their order. Faces are flat to about 2e-7 of the hull's size, which is what
// a single-precision file can hold, and points that stand out by less are left out.
// Throws InputError if the points span no volume.
ConvexHull build_convex_hull(std::span<const Vec3> points);

TriangleMesh triangulate(const ConvexHull& hull);

}  // namespace kiln
