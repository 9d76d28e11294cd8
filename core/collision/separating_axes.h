// Candidate separating axes. The search in separation.h is local: it only improves on the direction that it starts
// from. These try the face normals and edge pairs of both pieces instead.
#pragma once

#include "core/collision/separation.h"

namespace kiln {

// The best of the directions offered to it.
class BestAxis {
 public:
  BestAxis(const Convex& a, const Convex& b) : a_(a), b_(b) {}

  void offer(const Vec3& direction, double advantage = 0) {
    if (!(length_squared(direction) > 0)) return;
    const Vec3 normal = normalized(direction);
    const double gap = gap_along(a_, b_, normal);
    if (gap + advantage > best_.gap) best_ = {normal, gap, std::nullopt};
  }
  const Separation& result() const { return best_; }

 private:
  const Convex &a_, &b_;
  Separation best_{kUnitY, -kInfinity, std::nullopt};
};

// The candidate with the widest gap, or the least penetration. If none has a gap over `least_gap`, it may not be the
// best.
Separation best_separating_axis(const Convex& a, const Convex& b, double least_gap = -kInfinity);

// `found`, or an axis of less penetration if best_separating_axis leads to one.
Separation least_penetration(const Convex& a, const Convex& b, const Separation& found, double size);

// Whether pieces that face each other along `normal` could also slide past each other, on a flat side that is level
// with the other piece to within `tolerance`: a body on one floor slab, and the next slab.
bool are_flush(const Convex& a, const Convex& b, const Vec3& normal, double tolerance);

// The same where either is a triangle, which has no flat sides but its face: the other directions that part them or
// nearly, and that `move` does not close.
InlineVector<Vec3, 24> flush_sides(const Convex& a, const Convex& b, const Vec3& normal, const Vec3& move,
                                   double tolerance);

}  // namespace kiln
