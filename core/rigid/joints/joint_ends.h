// The two ends of a joint at one instant, and the offsets and angles between them.
#pragma once

#include <array>

#include "core/rigid/joints/coordinate.h"
#include "core/rigid/joints/joint_rows.h"

namespace kiln {

// The joint's frame on either body, along world axes.
struct JointEnds {
  JointEnds(const Motion& a, const Pose& mount_a, const Motion& b, const Pose& mount_b)
      : arm_a(rotate(a.pose.rotation, mount_a.position)),
        arm_b(rotate(b.pose.rotation, mount_b.position)),
        spin_a(a.velocity.angular),
        spin_b(b.velocity.angular),
        gap((b.pose.position - a.pose.position) + (arm_b - arm_a)),
        gap_speed(b.velocity.at(arm_b) - a.velocity.at(arm_a)),
        gap_bend(cross(spin_b, cross(spin_b, arm_b)) - cross(spin_a, cross(spin_a, arm_a))),
        frame_a(a.pose.rotation * mount_a.rotation),
        frame_b(b.pose.rotation * mount_b.rotation) {}

  Vec3 arm_a, arm_b;
  Vec3 spin_a, spin_b;
  Vec3 gap, gap_speed, gap_bend;  // from a's anchor to b's
  Quat frame_a, frame_b;
};

// Column k is `v` crossed with axis k.
constexpr Mat3 crossing(const Vec3& v) { return {{0, v.z, -v.y}, {-v.z, 0, v.x}, {v.y, -v.x, 0}}; }

// Three locked rows that hold the anchors together, along world axes.
JointBlock point_lock(const JointEnds& ends);
inline void set_point_lock(JointBlock& block, const Vec3& arm_a, const Vec3& arm_b, const Vec3& gap,
                           const Vec3& gap_bend) {
  block.linear = kIdentity;
  block.angular_a = crossing(arm_a);
  block.angular_b = crossing(arm_b);
  block.error = gap;
  block.rate = {};
  block.bend = gap_bend;
  block.along = RowLaw::kLock;
  block.locks_across = block.bears_load = true;
  block.is_turn = block.is_friction = false;
  block.force_limit = kInfinity;
  block.stiffness = block.damping = block.lag = 0;
}

// Three locked rows that hold the frames parallel, about the frames' axes.
JointBlock turn_lock(const JointEnds& ends);

// The gap along a unit direction that turns with one end.
Coordinate gap_along_a(const JointEnds& ends, const Vec3& direction);
Coordinate gap_along_b(const JointEnds& ends, const Vec3& direction);

Coordinate gap_squared(const JointEnds& ends);
Coordinate gap_length(const JointEnds& ends);

// The cosine between a unit direction that turns with a and one that turns with b.
Coordinate cosine(const JointEnds& ends, const Vec3& on_a, const Vec3& on_b);

// Has the speed at which a spins against b about a direction that turns with b. It is the rate of no angle, so its
// value is zero.
Coordinate spin_about(const JointEnds& ends, const Vec3& on_b);

// The turn of a against b as a rotation vector, along the frames' axes.
std::array<Coordinate, 3> whole_turn(const JointEnds& ends);

// The same turn as a twist about one of the frames' axes, and then a swing of that axis by the shortest way. The swing
// is a rotation vector along the next two of b's axes. Both are singular where the swing is half a turn.
Coordinate twist_angle(const JointEnds& ends, int axis, double& last);
std::array<Coordinate, 2> swing_angles(const JointEnds& ends, int axis);

}  // namespace kiln
