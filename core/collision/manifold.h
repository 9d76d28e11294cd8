// The points at which two convex pieces touch, or are about to.
#pragma once

#include "core/collision/contact.h"
#include "core/collision/separation.h"

namespace kiln {

struct ManifoldPoint {
  Vec3 on_a;    // b's point is `gap` further along the normal
  Vec3 normal;  // unit, from a to b
  double gap = 0;
};

struct Manifold {
  InlineVector<ManifoldPoint, 3 * kMaxFeaturePoints + 16> points;
  NormalOwner owner = NormalOwner::kNeither;
  // Parallel faces that share an edge or a corner but no area, as diagonal neighbours in a wall do.
  bool is_sliver = false;
};

// Clips the features that face each other across `normal`, and keeps the points whose gap is under `reach`. There
// may be none, even at the closest approach. An area narrower than `sliver_width` counts as none.
void clip_features(const Convex& a, const Convex& b, const Vec3& normal, double reach, double sliver_width,
                   Manifold& manifold);

// Either piece is a plane.
void touch_plane(const Convex& a, const Convex& b, double reach, Manifold& manifold);

}  // namespace kiln
