#include "core/deformable/body_course.h"

namespace kiln {
namespace {

Pose moved_by(const Pose& pose, const Twist& move) {
  if (move == Twist{}) return pose;
  return {pose.position + move.linear, from_rotation_vector(move.angular) * pose.rotation};
}

}  // namespace

Pose BodyCourse::pose_at(double share, const Twist& offset) const {
  if (share == 0) return body_.from;
  if (share == 1) return moved_by(body_.to, offset);
  const Twist move = body_.own_move() * share - body_.curving * (share * (1 - share) * square(dt_) / 2);
  return moved_by(moved_by(body_.from, move), offset);
}

NearBody BodyCourse::between(double from, double to) const {
  NearBody near{body_};
  near.from = pose_at(from, offset_);
  near.to = pose_at(to, offset_after((to - from) * dt_));
  near.assumed = turned(body_.assumed, body_.to.rotation, near.to.rotation);
  near.since = from * dt_;
  return near;
}

void BodyCourse::take(const NearBody& near, const std::optional<Reaction>& reaction, double substep) {
  Reaction felt = reaction.value_or(Reaction{});
  const Twist change = (felt.acceleration + felt.constraint_response - near.assumed) * substep;
  offset_ = offset_after(substep) + change * substep;
  rotation_ = near.to.rotation;
  drift_ = drift_ + turned(change, rotation_, body_.to.rotation);
  for (Twist* part : {&felt.acceleration, &felt.constraint_response})
    *part = turned(*part, rotation_, body_.to.rotation);
  if (reaction) sum_.body = body_.body;
  sum_.last_substep = substep / dt_;
  sum_.acceleration = sum_.acceleration + felt.acceleration * sum_.last_substep;
  sum_.constraint_response = sum_.constraint_response + felt.constraint_response * sum_.last_substep;
}

std::optional<Reaction> BodyCourse::reaction() const {
  if (sum_.body == kNone) return std::nullopt;
  Reaction whole = sum_;
  whole.lag = offset_ - drift_ * dt_;
  return whole;
}

}  // namespace kiln
