#pragma once

#include "core/deformable/elastic/elastic.h"

namespace kiln {

struct RodSegment {
  std::uint32_t from = 0;  // it ends at the next point
  double length = 0;
  bool continues = false;  // the next segment is of the same strand
};

std::vector<RodSegment> segments_of(const Rope& rope, std::span<const Vec3> rest);

// Frames by parallel transport along the rest shape, each then rotated to lie along its segment of `points`.
std::vector<Quat> frames_along(std::span<const RodSegment> segments, std::span<const Vec3> rest,
                               std::span<const Vec3> points);

// A spring on the turn from one frame to another, as a rotation vector along the first one's axes.
struct RodBend {
  Vec3 gradient;  // for turns of the second frame about world axes; the first has its opposite
  Mat3 hessian;
  double geometric_stiffness = 0;  // for each frame: an isotropic stand-in for the true, indefinite one

  RodBend(const Quat& first, const Quat& second, const Vec3& rest, const Vec3& stiffness);
};

// Cosserat rods, with a quaternion frame for each segment. A stiff spring ties the segment to the axis of its frame,
// and neighbouring frames bend and twist. The stretch and shear strain is that of Kugelstadt and Schoemer 2016,
// "Position and Orientation Based Cosserat Rods".
class Rod : public Elastic {
 public:
  // `gravity` is a typical acceleration.
  Rod(const Rope& rope, std::span<const Vec3> rest, double gravity, double damping_time);

  double begin(const DeformableState& state) override;
  void add_terms(const DeformableState& state, const Trial& trial, const Terms& terms) const override;
  double link_stiffness(const DeformableState& state) const override {
    return 4 * stretch_stiffness_ * state.stiffening / segments_[0].length;
  }

  // An inextensible rope is made as stiff as its load asks for, and no stiffer, since stiffness slows the solve.
  bool stiffen(DeformableState& state, const Trial& trial) const override;
  void finish(DeformableState& state, const Trial& trial) const override;

 private:
  double greatest_growing_strain(const Trial& trial) const;

  std::vector<RodSegment> segments_;
  std::vector<Vec3> rest_bends_, start_bends_, start_gaps_;  // by segment; a bend is toward the next
  Vec3 bend_stiffness_;
  double stretch_stiffness_, damping_time_;
  bool inextensible_;
};

}  // namespace kiln
