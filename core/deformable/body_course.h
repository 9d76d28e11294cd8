// A body's way through the substeps of an island: the way that its own step took it, and what deformables add to that.
#pragma once

#include "core/deformable/island_layout.h"
#include "core/subsystem/subsystem.h"

namespace kiln {

class BodyCourse {
 public:
  BodyCourse(const Obstacle& body, double dt) : body_(body), dt_(dt), rotation_(body.from.rotation) {}

  // From one fraction of the step to another, if the deformables gave it just the acceleration that it assumed.
  NearBody between(double from, double to) const;

  // How far it is from its own way at the end of such a substep, and how much of that the substep adds.
  Twist offset_after(double substep) const { return offset_ + drift_in(substep); }
  Twist drift_in(double substep) const { return turned(drift_, body_.to.rotation, rotation_) * substep; }

  // After each substep.
  void take(const NearBody& near, const std::optional<Reaction>& reaction, double substep);

  // After the last: their sum.
  std::optional<Reaction> reaction() const;

  const Obstacle& body() const { return body_; }

 private:
  Pose pose_at(double share, const Twist& offset) const;

  Twist turned(const Twist& twist, const Quat& from, const Quat& to) const {
    return twist == Twist{} ? twist : after_turn(twist, body_.moments, from, to);
  }

  Obstacle body_;
  double dt_;
  Quat rotation_;  // after the last substep
  Twist offset_;
  // These stand for momenta and forces, by what those do to the body as it is turned at the end of the step.
  Twist drift_;  // a velocity
  Reaction sum_;
};

}  // namespace kiln
