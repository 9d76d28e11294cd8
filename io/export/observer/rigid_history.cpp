#include "io/export/observer/rigid_history.h"

#include "io/export/appearance.h"

namespace kiln {

// This runs several times for each vertex. Up to half a radian, these series are within 1e-12 and far quicker.
Quat BodyKnot::rotation_at(double t) const {
  if (t == 0) return sample.pose.rotation;
  const double s = length_squared(spin) * t * t / 4;  // the half angle, squared
  if (s > 1.0 / 16) return from_rotation_vector(spin * t) * sample.pose.rotation;
  const double sinc = 1 - s * (1.0 / 6 - s * (1.0 / 120 - s * (1.0 / 5040 - s * (1.0 / 362880))));
  const double cosine = 1 - s * (0.5 - s * (1.0 / 24 - s * (1.0 / 720 - s * (1.0 / 40320))));
  return make_quat(spin * (t * sinc / 2), cosine) * sample.pose.rotation;
}

RigidHistory::RigidHistory(const LightPace& pace, BodyId body, std::span<const Vec3> points)
    : pace_(pace),
      id_(body),
      points_(points),
      centre_(animation_centre(pace.shot->bodies[body])),
      radius_(length(centre_)) {
  for (const Vec3& point : points) radius_ = std::max(radius_, length(point - centre_));
}

void RigidHistory::check(const Quat& rotation, const Vec3& velocity, const Vec3& spin) const {
  if (length(velocity) + length(spin) * radius_ < pace_.speed) return;
  Vec3 fastest = velocity;
  const auto consider = [&](const Vec3& point) {
    const Vec3 own = velocity + cross(spin, rotate(rotation, point - centre_));
    if (length_squared(own) > length_squared(fastest)) fastest = own;
  };
  consider({});
  for (const Vec3& point : points_) consider(point);
  pace_.check(fastest, pace_.shot->bodies[id_].name, added_);
}

// Hermite's cubic, which is exact in free flight. Across a blow or the corner of a keyed path it would overshoot, so
// there the body goes straight. The cubic's velocity is a Bezier curve, which stays among its three control points.
void RigidHistory::join(BodyKnot& from, const BodyKnot& to) const {
  const double step = pace_.step;
  const Vec3 start = from.sample.velocity, end = to.sample.velocity, mean = (to.centre - from.centre) / step;
  const Vec3 control = mean * 3 - start - end;
  from.spin = to_rotation_vector(to.sample.pose.rotation * conjugate(from.sample.pose.rotation)) / step;
  from.acceleration = (end - start) / step;
  from.linear = mean;
  if (from.sample.present && to.sample.present) check(to.sample.pose.rotation, mean, from.spin);
  if (length(control * 2 - start - end) >= length(end - start) || length(control) >= pace_.speed) return;
  from.linear = start;
  from.quadratic = (control - start) / step;
  from.cubic = (start + end - mean * 2) / (step * step);
}

void RigidHistory::add(const Frame& frame) {
  const BodySample& sample = frame.bodies[id_];
  presence_.add(added_, sample.present);
  if (added_ == 0 || pace_.shot->bodies[id_].type != BodyType::kStatic) {
    if (sample.present) check(sample.pose.rotation, sample.velocity, sample.angular_velocity);
    const Vec3 centre = to_parent(sample.pose, centre_);
    const BodyKnot knot{.sample = sample,
                        .centre = centre,
                        .linear = sample.velocity,
                        .spin = sample.angular_velocity,
                        .bounds = grown({centre, centre}, radius_)};
    if (added_ > 0) join(history_.knots.back(), knot);
    history_.knots.push_back(knot);
  }
  ++added_;
}

Emission RigidHistory::pivot_at(std::int64_t sample, double seconds) const {
  const BodyKnot& knot = history_.knots[std::min(sample, history_.end() - 1) - history_.first];
  const Vec3 arm = rotate(knot.rotation_at(seconds), -centre_);
  return {knot.centre_at(seconds) + arm, knot.velocity_at(seconds) + cross(knot.spin, arm),
          pace_.time_of(sample) + seconds};
}

Emission RigidHistory::emission(const Eye& eye, const Vec3& point) const {
  if (pace_.shot->bodies[id_].type == BodyType::kStatic) {
    const Vec3 place = to_parent(history_.knots.front().sample.pose, point);
    return {place, {}, -eye.lateness(place, 0)};
  }
  return history_.emission(eye, pace_, [&](std::size_t index, double seconds) {
    const BodyKnot& knot = history_.knots[index];
    const Vec3 arm = rotate(knot.rotation_at(seconds), point - centre_);
    // This velocity has no jumps, so neither has the body's form.
    const Vec3 beta = (knot.sample.velocity + knot.acceleration * seconds) / pace_.speed;
    return Emission{knot.centre_at(seconds) + contracted(arm, beta), knot.velocity_at(seconds) + cross(knot.spin, arm)};
  });
}

RigidHistory::Seen RigidHistory::seen(const Eye& eye) const {
  const Emission pivot = emission(eye, {});
  const double sample = std::max(pivot.time / pace_.step, 0.0);
  const std::int64_t before = std::clamp(static_cast<std::int64_t>(sample), history_.first, history_.end() - 1);
  const BodyKnot& knot = history_.knots[before - history_.first];
  const double seconds = std::max(pivot.time - pace_.time_of(before), 0.0), doppler = eye.doppler(pivot);
  const Vec3 velocity = pivot.time < 0 ? Vec3{} : knot.velocity_at(seconds);
  return {{.pose = {eye.seen_position(pivot.position), knot.rotation_at(seconds)},
           .velocity = eye.seen_velocity(velocity),
           .angular_velocity = pivot.time < 0 ? Vec3{} : knot.sample.angular_velocity,
           .asleep = knot.sample.asleep,
           .present = presence_.near(sample)},
          doppler};
}

}  // namespace kiln
