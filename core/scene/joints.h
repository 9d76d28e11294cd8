// Joints, as a scene describes them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/ids.h"
#include "core/math/mat3.h"
#include "core/math/pose.h"

namespace kiln {

enum class JointType : std::uint8_t {
  kBall,
  kHinge,
  kSlider,
  kUniversal,
  kFixed,
  kDistance,
  kRope,
  kConeTwist,
  kSixAxis,
  kGear,
  kGlue,  // fixed, over a shared face whose normal is `axis`, from a to b; it never breaks from being pressed together
};

struct MotorKey {
  double time = 0, value = 0;
};

struct MotorDescription {
  bool has_target = false;  // the keys are angles or offsets to reach, and not speeds
  std::vector<MotorKey>
      keys;            // at least one, in strictly rising order of time; held before the first and after the last
  bool eased = false;  // the value comes to rest at each key; otherwise it is linear between them
  double force_limit = kInfinity;
};

// Limits that give way: a spring that acts only beyond them.
struct SoftLimits {
  double stiffness = 0, damping = 0;
};

// One way in which a joint lets body a move against body b: an angle in radians or an offset, which are zero as placed,
// or a distance. Along an angle, each force is a torque.
struct Freedom {
  double low = -kInfinity, high = kInfinity;  // equal if it is locked
  double friction = 0;
  double stiffness = 0, damping = 0, rest = 0;
  std::optional<MotorDescription> motor;

  // A spring may be a drive: its damping pulls toward a speed, and its force has a limit.
  double spring_speed = 0, spring_limit = kInfinity;
  std::optional<SoftLimits> soft_limits;

  bool is_locked() const { return low == high && !soft_limits; }
  bool spring_drives() const { return spring_speed != 0 && damping > 0 && spring_limit > 0; }
};

// The area that a bond of glue covers, about its centroid and along the world's axes at time 0. It need not be flat.
struct BondSection {
  struct Corner {
    Vec3 arm, normal;  // the normal is from a to b
  };

  double area = 0;
  Mat3 moments;                 // second moments: the inertia tensor of the area
  std::vector<Corner> outline;  // of the convex hull of each flat part, where stress is greatest
};

// How a bond of glue is directed. Times are on the physics clock.
struct BondCues {
  double hold_until = 0;            // no load breaks it before then
  double release_time = kInfinity;  // it lets go then, even if it holds
  double chunk_delay = 0;  // s; if not 0, it is inside a chunk, and holds until so long after that loses a bond

  // As if the clock stood still at 0.
  BondCues frozen() const { return {hold_until > 0 ? kInfinity : 0, kInfinity, chunk_delay}; }
  bool operator==(const BondCues&) const = default;
};

// Points and axes are in the world, with the bodies where the scene places them at time 0.
struct JointDescription {
  std::string name;  // unique; may be empty for glue
  JointType type = JointType::kBall;
  BodyId a = kNone, b = kNone;  // b may be kNone, the world
  Vec3 anchor;
  Vec3 axis = kUnitY;  // unit
  bool collide = false;
  double break_force = kInfinity;
  double break_torque = kInfinity;  // about the anchor

  Vec3 anchor_b;  // of a distance, a rope or a gear, whose `anchor` is on a alone
  // Unit. Of a gear, b's axis. Otherwise the y axis of the joint's frame, at right angles to `axis`, which is its x;
  // or zero, if any will do.
  Vec3 second_axis;
  double ratio = 1;                               // of a gear: turns of a for each turn of b
  double cone_y = kInfinity, cone_z = kInfinity;  // of a cone-twist or six-axis: the widest swing about y and z

  // Those that are left out are free.
  //   hinge, slider, distance, rope   the only one
  //   ball                            one for all turns, without limits or a motor
  //   cone-twist                      that of a ball, then the twist
  //   universal                       about x, which turns with a, then about y, which turns with b
  //   six-axis                        along x, y and z, then about them
  std::vector<Freedom> freedoms;

  // Of glue, whose strength is break_force over this area. Its break_torque only tells how weak it can be.
  std::shared_ptr<const BondSection> section;

  // The frame that b carries, if the joint's angles and offsets are not zero as placed.
  std::optional<Pose> frame_b;

  BondCues cues;  // of glue
};

}  // namespace kiln
