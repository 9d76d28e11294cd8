// Where the edges of two meshes cross. A triangle has no thickness, so the shortest way to part two of them often
// leads sideways into the rest of their meshes, and says nothing of how the meshes touch. Links of a chain, which
// nest saddle in saddle, are held by these crossings alone.
#pragma once

#include "core/collision/collider.h"
#include "core/collision/manifold.h"

namespace kiln {

struct PlacedTriangle {
  const Placement& body;
  std::uint32_t index;  // into the body's surface
  const Convex& convex;
};

struct CrossingLimits {
  double reach = 0;   // the widest gap, beyond what the move closes
  double depth = 0;   // the deepest overlap
  double border = 0;  // a crossing this near to a corner is left to the corner
};

// Sets the manifold to the crossings at which both meshes really face each other, as b travels by `move`.
void cross_edges(const PlacedTriangle& a, const PlacedTriangle& b, const Vec3& move, const CrossingLimits& limits,
                 Manifold& manifold);

}  // namespace kiln
