// The parts that joints are made of: each turns a coordinate into rows.
#pragma once

#include "core/rigid/joints/coordinate.h"
#include "core/rigid/joints/joint_rows.h"

namespace kiln {

enum class Measure : std::uint8_t { kLength, kTurn };

// Appends blocks. A coordinate is one of a against b, as the scene gives it; an error is one of b against a.
class JointParts {
 public:
  JointParts(JointBlocks& blocks, double time, const JointMobility& mobility, const Stall& stall)
      : blocks_(blocks), time_(time), mobility_(mobility), stall_(stall) {}

  void add(const JointBlock& block) { blocks_.push_back(block); }

  // Hold errors at zero: in row x, in rows y and z, or in all three.
  void lock(Measure measure, const Coordinate& x);
  void lock(Measure measure, const Coordinate& y, const Coordinate& z);
  void lock(Measure measure, const Coordinate& x, const Coordinate& y, const Coordinate& z);

  // Keeps `room` from falling below zero.
  void limit(Measure measure, const Coordinate& room);

  // These add nothing where the description asks for nothing.
  void friction(Measure measure, const Coordinate& coordinate, double force);
  // `slip` is the spin of a against b, and `last_torque` what the friction last put on b.
  void ball_friction(const Vec3& slip, const Vec3& last_torque, double torque);
  void spring(Measure measure, const Coordinate& stretch, double stiffness, double damping, double speed = 0,
              double force_limit = kInfinity);
  void freedom(Measure measure, const Coordinate& coordinate, const Freedom& freedom);

 private:
  JointBlock& row(Measure measure, RowLaw law, const Coordinate& error);
  void motor(Measure measure, const Coordinate& coordinate, const MotorDescription& motor);

  JointBlocks& blocks_;
  double time_;
  const JointMobility& mobility_;
  const Stall& stall_;
};

// The motor's speed or target as a function of time. At a key, the derivatives are those just after it.
Curve motor_value(const MotorDescription& motor, double time);

}  // namespace kiln
