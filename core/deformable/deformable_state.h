// All that one deformable carries from step to step. Its nodes are its points, and after them a rope's frames.
#pragma once

#include <utility>

#include "core/base/ids.h"
#include "core/frame/frame.h"
#include "core/geometry/flexible_mesh.h"
#include "core/math/quat.h"

namespace kiln {

// An entry of the contact cache: the warm start that a loaded contact leaves for the next step.
struct CachedPointContact {
  std::uint32_t node = 0;  // its first
  std::uint64_t key = 0;   // a hash of the features that touch
  double load = 0;
  Vec3 friction;  // against the slip of the first feature
  bool sticks = false;
};

// Sums of mass times the square of the last acceleration, and of its change from the one before.
struct Smoothness {
  double size_sum = 0, change_sum = 0;

  void add(double mass, const Vec3& now, const Vec3& before) {
    size_sum += mass * length_squared(now);
    change_sum += mass * length_squared(now - before);
  }
};

struct DeformableSleep {
  double calm_for = 0, still_for = 0;  // s
  std::vector<Vec3> still_points;      // where they were when the stillness began
  bool asleep = false;
  std::vector<BodyId> neighbours;  // of a sleeper: the bodies within its reach
};

// How its island has been dividing its steps.
struct Pace {
  double last_substep = 0;   // s
  Vec3 falling;              // its acceleration as a whole in that, up to the size of gravity
  double smooth_before = 1;  // as smoothness_of, before that
  int halvings = 0;          // of the next step
  double jolt = 0;           // the changes of speed of late, added up and fading
};

// It touches this body or this other deformable, or did a moment ago.
struct DeformableTouch {
  BodyId body = kNone;
  std::uint32_t deformable = kNone;
  double parted_for = 0;           // s
  Event impact;                    // that began it, while its impulse is being added up; else its speed is 0
  double load = 0, peak_load = 0;  // as the integrator passes them on; see InertiaTerms
};

struct DeformableState {
  std::vector<Vec3> points;
  std::vector<Quat> frames;  // by segment, with z along it
  std::vector<Split> splits;
  std::vector<Mat3> plastic_forms;  // by tetrahedron, then by cell: the inverse of its plastic deformation
  double stiffening = 1;            // of an inextensible rope

  // By node.
  std::vector<Vec3> velocities;                      // now
  std::vector<Vec3> mean_velocities, accelerations;  // of the last step
  std::vector<double> stiffness_scales;              // its contacts' stiffness, over the least
  std::vector<double> loads;                         // of its contacts together

  Smoothness smoothness;
  std::vector<CachedPointContact> contact_cache;         // by node, then key
  std::vector<std::pair<std::uint32_t, BodyId>> buried;  // sorted: points near a pin that start inside a body
  Vec3 pin_force;
  double overlap = 0;
  double contact_energy = 0;  // that the springs of its contacts hold
  DeformableSleep sleep;
  Pace pace;
  std::vector<DeformableTouch> touches;
  bool present = true;  // until it leaves the kill bounds
};

}  // namespace kiln
