// Joints as constraint rows, with their Jacobians: functions of two poses that a joint keeps at zero, keeps positive,
// or drives.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "core/base/inline_vector.h"
#include "core/rigid/inertia.h"

namespace kiln {

enum class RowLaw : std::uint8_t {
  kOff,
  kLock,    // error = 0
  kLimit,   // error >= 0
  kSpeed,   // u = 0, with a force within force_limit: a speed motor, or friction
  kServo,   // error = 0: a motor with a target and no force limit. One with a limit chooses a speed instead.
  kSpring,  // the force is -stiffness error - damping u, within force_limit
  // A ball's friction is one torque within force_limit, in three blocks: one about the axis that it slips about, and
  // then two across that. To those it is a dashpot, whose damping is force_limit over the speed of the slip.
  kAlongSlip,
  kAcrossSlip,
};

// Up to three rows, of which column k of each matrix and component k of each vector is row k. The rate of the error is
//   u = linear' (v_b - v_a) + angular_b' w_b - angular_a' w_a + rate
// with v at the centres of mass. A force f along row k puts linear_k f on b, with the torque angular_b_k f.
struct JointBlock {
  Mat3 linear, angular_a, angular_b;
  Vec3 error;
  Vec3 rate;                    // the part of u that the clock gives, through a motor's target
  Vec3 bend;                    // J-dot v: the rate of u while v and w stay as they are
  RowLaw along = RowLaw::kOff;  // row x
  bool locks_across = false;    // rows y and z are both locked, or else both off
  bool is_turn = false;         // errors are in radians, not lengths
  bool bears_load = true;       // counts toward breaking; motors and friction do not
  bool is_friction = false;
  double force_limit = kInfinity, stiffness = 0, damping = 0;
  double lag = 0;  // of a motor behind its target

  bool is_motor() const { return (along == RowLaw::kSpeed || along == RowLaw::kServo) && !is_friction; }
};

inline constexpr double kLeastSlip = 1e-9;  // rad/s: a slip that has an axis, being well above rounding

inline constexpr std::size_t kMaxJointBlocks = 31;  // two limits, a motor, friction and a spring on six axes; a cone
using JointBlocks = InlineVector<JointBlock, kMaxJointBlocks>;

// What a drive pushes with while something blocks it; see core/rigid/drives/drive_guard.h.
struct Stall {
  double force = kInfinity, torque = kInfinity;
  double speed = 0;     // that its motors asked for when it began
  double free_for = 0;  // s for which it has had force to spare

  bool is_on() const { return force < kInfinity; }
  double limit(bool is_turn) const { return is_turn ? torque : force; }
};

// What a joint must remember because poses do not tell it.
struct JointMemory {
  Vec3 angles;           // with their whole turns
  Vec3 friction_torque;  // of a ball, on b, as last solved
  Stall motors;
};

// The inverse of the mass, and of the greatest moment of inertia about the joint, summed over a joint's two bodies.
struct JointMobility {
  double linear = 0, angular = 0;
};

// A joint that only holds two points together. They are in the principal frames of its ends.
struct Pivot {
  Vec3 on_a, on_b;
};

// Constant once built; every member may be called from many threads at once. A joint's index is that in the scene.
class JointRows {
 public:
  // Both arguments must outlive it.
  JointRows(const SceneDescription& scene, const std::vector<BodyInertia>& inertias);

  // Replaces `blocks` with the joint's rows, and brings `memory` up to date. The motions are those of the principal
  // frames; the world's is Motion{}. A joint always gives the same blocks in the same order, and each row's direction
  // changes smoothly, so that last step's forces are a good guess.
  void rows(std::uint32_t joint, const Motion& a, const Motion& b, double time, JointMemory& memory,
            JointBlocks& blocks) const;

  // A gear whose axles give no line to measure turns from measures them against its carrier: the body that holds both.
  // This is kNone for any other joint, and for a carrier that cannot move.
  BodyId carrier(std::uint32_t joint) const { return mounts_[joint].carrier; }

  // In place of `rows`, for a joint with a carrier: see carried_gear.h. The motions are of a, b and the carrier.
  void carried_rows(std::uint32_t joint, const std::array<Motion, 3>& motions, JointMemory& memory,
                    JointBlocks& blocks) const;

  // Null unless the joint is no more than that.
  const Pivot* pivot(std::uint32_t joint) const { return mounts_[joint].pivot ? &*mounts_[joint].pivot : nullptr; }

  // The joint's frame in the principal frame of one end.
  const Pose& mount(std::uint32_t joint, bool on_a) const { return on_a ? mounts_[joint].a : mounts_[joint].b; }

  // Where the joint is, along world axes from the centre of mass of each end.
  struct Arms {
    Vec3 a, b;
  };
  Arms arms(std::uint32_t joint, const Pose& a, const Pose& b) const;

  // Whether a motor asks for any motion between the two times. Such a joint's bodies must be awake.
  bool drives(std::uint32_t joint, double from, double to) const;

  // The time of the first key of its motors after `time`, or infinity.
  double next_key_time(std::uint32_t joint, double time) const;

 private:
  // The joint's frame as each end carries it, in that end's principal frame.
  struct Mounts {
    Pose a, b;
    JointMobility mobility;
    std::optional<Pivot> pivot;
    BodyId carrier = kNone;
  };

  const SceneDescription* scene_;
  std::vector<Mounts> mounts_;
  std::map<std::uint32_t, std::array<Pose, 2>> carrier_mounts_;  // by joint: both of its frames, on the carrier
};

}  // namespace kiln
