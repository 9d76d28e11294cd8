// Makes kiln's joints of a file's limits and drives.
#pragma once

#include <functional>

#include "core/build/physics/body_mass.h"
#include "core/math/twist.h"

namespace kiln {

// One end of a joint, in the world at time 0.
struct JointSide {
  BodyId body = kNone;
  Pose frame;
  double inverse_mass = 0;
  Mat3 inverse_inertia{};
  double size = kInfinity;  // of a dynamic body
};

using Remark = std::function<void(const std::string& what)>;

// The plainest that allow the same motion: none if all is free, and one more for each limit on a distance. The second
// side becomes their `a`. `size` is the file's unit in the scene, and `remark` hears of what had to be changed.
std::vector<JointDescription> joints_of(const PhysicsFile::Joint& given, const std::array<JointSide, 2>& sides,
                                        double size, const Remark& remark);

// Keeps a body's velocity as it is wherever its mass or inertia is infinite. Nothing if none is.
std::optional<JointDescription> joint_for_infinite_mass(const BodyMass& mass, const Pose& pivot, const Twist& velocity,
                                                        const Remark& remark);

}  // namespace kiln
