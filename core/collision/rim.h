// The rim of a tilted cylinder that rolls on a face. It touches at its lowest point, which is no point of the body: it
// runs round the rim, and the faster the flatter the cap lies.
#pragma once

#include "core/collision/manifold.h"

namespace kiln {

class Rim {
 public:
  // `outward` is the unit normal from the cylinder into the face, and `spin` is the cylinder's against the face.
  Rim(const Convex& cylinder, const Vec3& outward, const Vec3& spin);

  // Whether the cap is tilted too far to fall flat within `dt`, or to have its far side within `margin` of the face.
  // A rim that is not yet pressed on the face may be turned any way by landing.
  bool stays_tilted(double dt, double margin, bool is_pressed) const;

  // In rad/s about the axis, as the face sees it.
  double precession() const { return tilt_ > 0 ? dot(outward_, axis_) * dot(spin_, spoke_) / tilt_ : 0; }

  // The cap, and not the side, is what the cylinder turns to the face.
  bool faces_with_cap() const { return faces_with_cap_; }
  bool is_lowest(const Vec3& point) const;

  // The velocity of a point on its lowest line against the cylinder's material there.
  Vec3 travel(const Vec3& point) const;

 private:
  Vec3 outward_, spin_;
  Vec3 axis_, spoke_;      // unit: toward the lower cap, and from its centre to its lowest point
  Vec3 centre_;            // of the lower cap
  double radius_, taper_;  // the latter is what the radius gains along the axis
  double tilt_;            // the sine of the angle between the cap and the face
  bool faces_with_cap_;
};

}  // namespace kiln
