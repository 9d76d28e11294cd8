#include "core/rigid/glue/glue_layer.h"

namespace kiln {
namespace {

// Of a bond's radius. It only keeps a layer between two pieces with one centre from having no thickness.
constexpr double kThinnestLayer = 1e-3;

// Takes a turn to the move that it gives at `arm`.
Mat3 lever_of(const Vec3& arm) { return {cross(kUnitX, arm), cross(kUnitY, arm), cross(kUnitZ, arm)}; }

Mat3 force_matrix(const GlueLayer& layer) {
  return (layer.seam.kind == SeamKind::kBond ? kIdentity : outer(layer.normal, layer.normal)) *
         (layer.section->area * layer.inverse_thickness);
}

Mat3 torque_matrix(const GlueLayer& layer) {
  return layer.seam.kind == SeamKind::kBond ? layer.section->moments * layer.inverse_thickness : Mat3{};
}

}  // namespace

GlueLayer::GlueLayer(const Cluster& cluster, const Seam& own) : seam(own) {
  const JointDescription& joint = cluster.joint_of(seam);
  section = joint.section.get();
  if (seam.a != kNone) arm_a = joint.anchor - cluster.placed(seam.a).position;
  if (seam.b != kNone) arm_b = joint.anchor - cluster.placed(seam.b).position;
  normal = joint.axis;
  for (const BondSection::Corner& corner : section->outline) radius = std::max(radius, length_squared(corner.arm));
  radius = std::sqrt(radius);
  inverse_thickness = 1 / std::max(length(arm_a - arm_b), kThinnestLayer * radius);
  inverse_strength = section->area / joint.break_force;
  friction = cluster.model().surface_of(joint.a, joint.b).static_friction;
}

Wrench GlueLayer::resultant(const Twist& move) const {
  return {force_matrix(*this) * move.linear, torque_matrix(*this) * move.angular};
}

void GlueLayer::add_stiffness(Block6& block, const Vec3& row, const Vec3& column, double sign) const {
  const Mat3 force = force_matrix(*this), left = transposed(lever_of(row)), right = force * lever_of(column);
  const std::array<Mat3, 4> quarters{force, right, left * force, left * right + torque_matrix(*this)};
  for (int q = 0; q < 4; ++q) {
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) block[3 * (q / 2) + i][3 * (q % 2) + j] += sign * quarters[q].column(j)[i];
    }
  }
}

// As in a beam, bending is greatest at an edge, where there is no shear, so shear is added to the mean tension alone.
// Where the faces are pressed together, friction bears its part of the shear (the Mohr-Coulomb criterion).
double GlueLayer::utilisation(const SeamStress& stress) const {
  double greatest_squared = 0;
  for (const auto& [arm, facing] : section->outline) {
    const Vec3 traction = stress.at(arm);
    const double pull = dot(traction, facing), mean_pull = dot(stress.linear, facing);
    const double shear = length(traction - facing * pull) + friction * std::min(0.0, mean_pull);
    greatest_squared = std::max({greatest_squared, square(std::max(0.0, pull)),
                                 square(std::max(0.0, mean_pull)) + square(std::max(0.0, shear))});
  }
  return std::sqrt(greatest_squared) * inverse_strength;
}

}  // namespace kiln
