// Where the forces between bodies act at one frame. Only a bake that is asked to records them, since they are large.
// Points are in the world.
#pragma once

#include <vector>

#include "core/base/ids.h"
#include "core/math/vec3.h"

namespace kiln {

struct ContactForce {
  BodyId a = kNone, b = kNone;
  Vec3 point;
  Vec3 force;  // on b, in newtons

  bool operator==(const ContactForce&) const = default;
};

// Of glue that still holds.
struct BondLoad {
  BodyId a = kNone, b = kNone;  // b may be kNone, the world
  Vec3 point;
  double load = 0;  // its greatest stress over its strength, so it breaks at 1

  bool operator==(const BondLoad&) const = default;
};

struct JointAnchors {
  Vec3 on_a, on_b;

  bool operator==(const JointAnchors&) const = default;
};

struct FrameForces {
  std::vector<ContactForce> contacts;  // those that push
  std::vector<BondLoad> bonds;
  std::vector<JointAnchors> anchors;  // one for each of Shot::joints

  bool operator==(const FrameForces&) const = default;
};

}  // namespace kiln
