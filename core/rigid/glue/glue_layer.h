// Rigid bonds could share a load in many ways. So each is taken to be a thin elastic layer between rigid pieces (a
// rigid-body-spring model), as thick as their centres are apart, and equally stiff in tension and shear. The stresses
// are then unique, and do not depend on the modulus, which is taken as 1.
#pragma once

#include "core/math/block_cholesky.h"
#include "core/rigid/glue/cluster.h"

namespace kiln {

// The traction of b on a at the point `arm` from a seam's centroid is stress.at(arm). For a crack, it is what a bond
// would feel there.
using SeamStress = Twist;

struct GlueLayer {
  GlueLayer(const Cluster& cluster, const Seam& own);

  Seam seam;
  const BondSection* section = nullptr;
  Vec3 arm_a, arm_b, normal;  // the arms are from the pieces' centres to the centroid
  double inverse_thickness = 0, inverse_strength = 0;
  double radius = 0, friction = 0;

  // The force and the torque at the centroid for a move of b against a. A crack has them only while it is closed.
  Wrench resultant(const Twist& move) const;
  // Adds `sign` times how a move of the piece at the arm `column` loads the one at the arm `row`.
  void add_stiffness(Block6& block, const Vec3& row, const Vec3& column, double sign) const;

  // The greatest stress over the outline, as a share of the strength; and a quick bound on that.
  double utilisation(const SeamStress& stress) const;
  double utilisation_bound(const SeamStress& stress) const {
    return (length(stress.linear) + length(stress.angular) * radius) * inverse_strength;
  }
  // The mean tension, as a share of the strength that the glue has or had.
  double tension(const SeamStress& stress) const { return dot(stress.linear, normal) * inverse_strength; }
};

inline Vec6 as_vec6(const Twist& twist) {
  return {twist.linear.x, twist.linear.y, twist.linear.z, twist.angular.x, twist.angular.y, twist.angular.z};
}
inline Twist as_twist(const Vec6& v) { return {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}}; }

}  // namespace kiln
