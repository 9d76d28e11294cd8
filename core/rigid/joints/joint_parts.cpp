#include "core/rigid/joints/joint_parts.h"

namespace kiln {
namespace {

void set_row(JointBlock& block, int row, const Coordinate& error) {
  block.linear.column(row) = error.linear;
  block.angular_a.column(row) = error.angular_a;
  block.angular_b.column(row) = error.angular_b;
  block.error[row] = error.value;
  block.bend[row] = error.bend;
}

void lock_across(JointBlock& block, const Coordinate& y, const Coordinate& z) {
  set_row(block, 1, y);
  set_row(block, 2, z);
  block.locks_across = true;
}

// The speed at which a motor that has fallen behind makes for its target: the one that lets it stop there, so that it
// does not swing about it for ever. It solves  lag = speed * kSettling + speed^2 / (2 braking).
Curve approach_speed(double lag, double braking) {
  constexpr double kSettling = 0.05;  // s: the time constant of the last of the approach, chosen as about a frame
  if (braking == 0) return {};
  const double root = std::sqrt(square(kSettling) + 2 * std::abs(lag) / braking);
  return {2 * lag / (kSettling + root), 1 / root};
}

}  // namespace

JointBlock& JointParts::row(Measure measure, RowLaw law, const Coordinate& error) {
  blocks_.push_back({.along = law, .is_turn = measure == Measure::kTurn});
  JointBlock& block = blocks_[blocks_.size() - 1];
  set_row(block, 0, error);
  return block;
}

void JointParts::lock(Measure measure, const Coordinate& x) { row(measure, RowLaw::kLock, x); }

void JointParts::lock(Measure measure, const Coordinate& y, const Coordinate& z) {
  lock_across(row(measure, RowLaw::kOff, {}), y, z);
}

void JointParts::lock(Measure measure, const Coordinate& x, const Coordinate& y, const Coordinate& z) {
  lock_across(row(measure, RowLaw::kLock, x), y, z);
}

void JointParts::limit(Measure measure, const Coordinate& room) {
  // In the very middle of a cone or a rope's reach, the limit lies in no direction.
  const bool has_direction = length_squared(room.linear) + length_squared(room.angular_a) > 1e-12;
  row(measure, has_direction ? RowLaw::kLimit : RowLaw::kOff, room);
}

void JointParts::friction(Measure measure, const Coordinate& coordinate, double force) {
  if (force == 0) return;
  JointBlock& block = row(measure, RowLaw::kSpeed, -coordinate);
  block.error = {};
  block.force_limit = force;
  block.bears_load = false;
  block.is_friction = true;
}

// While the ball sticks its slip is only noise, and the axis is that of the load. So the first row alone bears all of
// the torque, whether it slips or is about to.
void JointParts::ball_friction(const Vec3& slip, const Vec3& last_torque, double torque) {
  constexpr double kMoment = 1e-3;  // s: about a step, so a slip that the torque could not stop in one sets the axis
  if (torque == 0) return;
  const Vec3 trend = slip + last_torque * (mobility_.angular * kMoment);
  const Vec3 axis = length(trend) > kLeastSlip ? normalized(trend) : kUnitX, across = perpendicular(axis);
  RowLaw law = RowLaw::kAlongSlip;
  for (const Vec3& direction : {axis, across, cross(axis, across)}) {
    JointBlock& block = row(Measure::kTurn, law, {.angular_a = direction, .angular_b = direction});
    block.force_limit = torque;
    block.damping = torque / std::max(length(slip), kLeastSlip);
    block.bears_load = false;
    block.is_friction = true;
    law = RowLaw::kAcrossSlip;
  }
}

void JointParts::spring(Measure measure, const Coordinate& stretch, double stiffness, double damping, double speed,
                        double force_limit) {
  if (stiffness == 0 && damping == 0) return;
  JointBlock& block = row(measure, RowLaw::kSpring, -stretch);
  block.rate.x = speed;
  block.force_limit = force_limit;
  block.stiffness = stiffness;
  block.damping = damping;
}

void JointParts::motor(Measure measure, const Coordinate& coordinate, const MotorDescription& motor) {
  const Curve goal = motor_value(motor, time_);
  const double force_limit = std::min(motor.force_limit, stall_.limit(measure == Measure::kTurn));
  const bool is_exact = motor.has_target && force_limit == kInfinity;
  JointBlock& block = row(measure, is_exact ? RowLaw::kServo : RowLaw::kSpeed, -coordinate);
  block.error.x = is_exact ? goal.value - coordinate.value : 0;
  block.rate.x = motor.has_target ? goal.slope : goal.value;
  block.bend.x += motor.has_target ? goal.curvature : goal.slope;
  if (motor.has_target && !is_exact) {
    const double strongest = force_limit * (measure == Measure::kTurn ? mobility_.angular : mobility_.linear);
    const Curve approach = approach_speed(goal.value - coordinate.value, strongest / 2);
    block.lag = goal.value - coordinate.value;
    block.rate.x += approach.value;
    block.bend.x += approach.slope * (goal.slope - coordinate.speed);
  }
  block.force_limit = force_limit;
  block.bears_load = false;
}

void JointParts::freedom(Measure measure, const Coordinate& coordinate, const Freedom& freedom) {
  if (freedom.is_locked()) {
    lock(measure, freedom.low - coordinate);
    return;
  }
  if (const std::optional<SoftLimits>& soft = freedom.soft_limits) {
    // Within the limits the row has no direction, and so does nothing.
    const bool is_within = freedom.low < coordinate.value && coordinate.value < freedom.high;
    spring(measure, is_within ? Coordinate{} : coordinate - std::clamp(coordinate.value, freedom.low, freedom.high),
           soft->stiffness, soft->damping);
  } else {
    if (freedom.low > -kInfinity) limit(measure, coordinate - freedom.low);
    if (freedom.high < kInfinity) limit(measure, freedom.high - coordinate);
  }
  if (freedom.motor) motor(measure, coordinate, *freedom.motor);
  friction(measure, coordinate, freedom.friction);
  spring(measure, coordinate - freedom.rest, freedom.stiffness, freedom.damping, freedom.spring_speed,
         freedom.spring_limit);
}

Curve motor_value(const MotorDescription& motor, double time) {
  const auto next = std::ranges::upper_bound(motor.keys, time, {}, &MotorKey::time);
  if (next == motor.keys.begin()) return {next->value};
  const MotorKey& last = *(next - 1);
  if (next == motor.keys.end()) return {last.value};
  const double seconds = next->time - last.time, change = next->value - last.value, s = (time - last.time) / seconds;
  if (!motor.eased) return {last.value + change * s, change / seconds};
  return {last.value + change * s * s * (3 - 2 * s), change * 6 * s * (1 - s) / seconds,
          change * (6 - 12 * s) / square(seconds)};
}

}  // namespace kiln
