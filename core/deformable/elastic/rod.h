#pragma once

#include "core/deformable/elastic/elastic.h"

namespace kiln {

struct RodSegment {
  std::uint32_t from = 0;  // it ends at the next point
  double length = 0;
  bool continues = false;  // the next segment is of the same strand
};

std::vector<RodSegment> segments_of(const Rope& rope, std::span<const Vec3> rest);

// Frames with no twist between them, each turned from there to lie along its segment of `points`.
std::vector<Quat> frames_along(std::span<const RodSegment> segments, std::span<const Vec3> rest,
                               std::span<const Vec3> points);

// A spring on the turn from one frame to another, as a rotation vector along the first one's axes.
struct Bend {
  double energy = 0;
  Vec3 gradient;  // for turns of the second frame about world axes; the first has its opposite
  Mat3 hessian;
  double swivel = 0;  // a stiffness for each frame, in place of the terms by which a moment couples twist to bending

  Bend(const Quat& first, const Quat& second, const Vec3& rest, const Vec3& stiffness);
};

// Cosserat rods. A stiff spring ties each segment to the axis of its frame, and neighbouring frames bend and twist.
class Rod : public Elastic {
 public:
  // `gravity` is a typical acceleration.
  Rod(const Rope& rope, std::span<const Vec3> rest, double gravity, double damping_time);

  double begin(const ItemState& state) override;
  void add_terms(const ItemState& state, const Trial& trial, const Terms& terms) const override;
  double link_stiffness(const ItemState& state) const override {
    return 4 * stretch_stiffness_ * state.stiffening / segments_[0].length;
  }

  // An inextensible rope is made as stiff as its load asks for, and no stiffer, since stiffness slows the solve.
  bool stiffen(ItemState& state, const Trial& trial) const override;
  void finish(ItemState& state, const Trial& trial) const override;

 private:
  double greatest_growing_strain(const Trial& trial) const;

  std::vector<RodSegment> segments_;
  std::vector<Vec3> rest_bends_, start_bends_, start_gaps_;  // by segment; a bend is toward the next
  Vec3 bend_stiffness_;
  double stretch_stiffness_, damping_time_;
  bool inextensible_;
};

}  // namespace kiln
