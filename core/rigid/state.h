// What changes about the rigid bodies, and about each pair of them that is close.
//
// Contact acts as impulses at the boundaries between steps: the kicks of a kick-drift (leapfrog) scheme. One kick
// stands for the contact force of both the end of the last step and the start of the next. So a supported body is
// stored with a velocity that still lacks `lag` seconds of that force; see docs/internals/rigid-bodies.md.
#pragma once

#include "core/rigid/contact/warm_start_backups.h"
#include "core/rigid/model.h"
#include "core/solver/solve_options.h"

namespace kiln {

enum class Role : std::uint8_t { kAbsent, kStatic, kKeyed, kAwake, kAsleep };

// The timer by which an island falls asleep.
struct Stillness {
  double still_for = 0;  // s for which the body's island has not moved at all
};

struct ClusterState;

// When things last happened to a body; see island/activity.h and world/supports.h.
struct Activity {
  double struck_at = -kInfinity, struck_hard_at = -kInfinity;
  double disturbed_at = -kInfinity;  // it moved, though it had been taken to be immovable
};

struct BodyState {
  Motion motion;
  Twist expected;  // the best guess of the velocity in the coming step
  Twist support;   // the acceleration that contacts gave in the last one
  double lag = 0;
  double speculative_margin = 0;  // how far the body may move off its expected path with no contact missed
  Stillness stillness;
  double wedged_for = 0;  // s for which it has been held between just two points
  SolverMemory solver;
  Activity activity;
  Role role = Role::kAbsent;
  bool just_placed = true;  // has not been stepped since it was placed, so any overlap is not the solver's doing
  std::shared_ptr<const ClusterState> cluster;  // shared by the pieces that glue makes one rigid body; null if loose
};

// Of two bodies that are near each other.
struct PairState {
  Surface surface;
  PairScale scale;
  ContactSet set;
  WarmStartBackups::Backup backup;  // of the set as the last step left it; scratch between steps
};

// Brings the pair's contacts up to date with the placements. `found` is scratch.
Proximity collide_pair(const RigidModel& model, const Placement& a, const Placement& b, double dt,
                       double speculative_margin, PairMemory& memory, PairState& pair, std::vector<Contact>& found);

inline Placement place_body(const RigidModel& model, BodyId body, const Pose& pose, const Twist& velocity) {
  Placement placement = place(*model.bodies[body].collider, pose, velocity);
  placement.falls = model.bodies[body].inverse_root_mass > 0;
  if (!model.bodies[body].is_belt) return placement;
  const Vec3& belt = model.scene.bodies[body].surface_velocity;
  placement.surface_velocity = placement.axes * unrotate(model.inertias[body].frame.rotation, belt);
  return placement;
}

// The speed of the body's fastest point, or a little more.
inline double surface_speed(const RigidModel& model, BodyId body, const Twist& velocity) {
  return length(velocity.linear) + length(velocity.angular) * model.bodies[body].collider->radius;
}

}  // namespace kiln
