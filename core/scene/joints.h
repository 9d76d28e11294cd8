// Joints, as a scene describes them.
#pragma once

#include <string>

#include "core/base/ids.h"
#include "core/math/vec3.h"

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
};

}  // namespace kiln
