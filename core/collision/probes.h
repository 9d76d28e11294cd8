// Points of a body that no other body's surface may pass. They tell which side of a mesh the body belongs on.
#pragma once

#include "core/collision/collider.h"

namespace kiln {

// Needs the collider's pieces, tree and size.
void place_probes(Collider& collider);

// Along the axes and diagonals of a cube; not of unit length.
std::span<const Vec3> cube_directions();

// The collider's farthest point along a unit direction, in its own frame.
Vec3 farthest_point(const Collider& collider, const Vec3& direction);

inline std::array<Vec3, 3> corners_of(const ColliderSurface& surface, std::uint32_t triangle) {
  const auto [a, b, c] = surface.triangles[triangle];
  return {surface.vertices[a], surface.vertices[b], surface.vertices[c]};
}

// Calls visit(triangle) for those whose boxes pass accepts(box).
template <class Accepts, class Visit>
void for_triangles(const Collider& collider, const Accepts& accepts, const Visit& visit) {
  collider.tree.query(accepts, [&](std::uint32_t piece) {
    if (piece >= collider.convexes.size()) visit(static_cast<std::uint32_t>(piece - collider.convexes.size()));
  });
}

}  // namespace kiln
