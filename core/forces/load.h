// What a force is told about a body, and what it answers. All vectors are along world axes.
#pragma once

#include "core/geometry/triangle_mesh.h"

namespace kiln {

struct FloatingShape;

struct Subject {
  Pose pose;  // of the principal frame
  Vec3 velocity, angular_velocity;
  double mass = 0;
  const Pose& placed;                        // the principal frame as the scene places it at time 0
  const Pose& frame;                         // the principal frame, in the pivot's
  const FloatingShape* shape = nullptr;      // set if the scene has water
  std::span<const Triangle> dry_faces = {};  // of its hollows
};

struct Load {
  Vec3 force, torque;  // at the centre of mass
  // Estimates for the implicit step, of how fast the force falls with the velocity.
  double damping = 0;       // kg/s
  double spin_damping = 0;  // kg/s, for mass that is spread like the body's own
};

constexpr Load& operator+=(Load& sum, const Load& term) {
  return sum = {sum.force + term.force, sum.torque + term.torque, sum.damping + term.damping,
                sum.spin_damping + term.spin_damping};
}

}  // namespace kiln
