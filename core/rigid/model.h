// What never changes about the rigid bodies of a scene.
#pragma once

#include <map>

#include "core/collision/collider.h"
#include "core/collision/sweep.h"
#include "core/rigid/flight/free_motion.h"
#include "core/rigid/joints/joint_rows.h"
#include "core/rigid/keyframes.h"
#include "core/scene/accuracy.h"

namespace kiln {

struct BodyModel {
  const Collider* collider = nullptr;
  double inverse_root_mass = 0;
  Vec3 inverse_root_moments;
  Vec3 coupling;         // see gyroscopic_coupling
  bool is_belt = false;  // a conveyor belt: it has a surface velocity
};

// The lengths that a pair's contacts are judged by. All follow the smaller body, never the scene.
struct PairScale : SweepLimits {
  double search_distance = 0;  // contacts are found this far off, beyond the expected motion
  double overlap_limit = 0;    // the deepest that a frame may show
};

struct RigidModel {
  // The description must outlive it. `built` are from take_colliders, of a scene that began with the same bodies.
  explicit RigidModel(const SceneDescription& description, std::vector<Collider> built = {});
  RigidModel(const RigidModel&) = delete;

  // Those of so many of the first bodies. It leaves the model fit for nothing.
  std::vector<Collider> take_colliders(std::size_t first_bodies);

  const SceneDescription& scene;
  Accuracy accuracy;
  std::vector<BodyInertia> inertias;
  FreeMotion free_motion;
  JointRows joint_rows;
  std::vector<Collider> colliders;
  std::vector<BodyModel> bodies;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Surface> surface_overrides;  // by materials, the lower first

  double step = 0;                  // s
  double typical_acceleration = 0;  // gravity, but no less than a tenth of the Earth's: a scale for tolerances
  double bounce_speed = 0;          // anything that closes faster is an impact; see is_impact
  // The share of a step's gain in velocity that already moves a body in that step: 1/2 for the integrators of second
  // order and up, 1 or 0 for the others.
  double lead = 0;
  bool anything_vanishes = false;  // or is released
  bool has_cylinders = false;
  bool anything_bounces = false;
  bool anything_resists = false;  // some material resists rolling or spinning

  Surface surface_of(BodyId a, BodyId b) const;
  PairScale scale_of(const Collider& a, const Collider& b) const;
  PairScale scale_of(BodyId a, BodyId b) const { return scale_of(*bodies[a].collider, *bodies[b].collider); }
  bool may_collide(BodyId a, BodyId b) const;
  double search_distance(double size) const {
    return std::max(scene.solver.collision_tolerance.value_or(2e-3 * size), accuracy.overlap_limit * size / 2);
  }
  // Of a body that follows its keyframes, or stands still.
  Motion motion_at(BodyId body, double time, Side side) const {
    return keyed_motion(scene.bodies[body], inertias[body], time, side);
  }

  // How far gravity alone can take a body from a straight line in a step.
  double sag() const { return 1.01 * typical_acceleration * step * step; }
  // What gravity adds in a step: the speed that the solver's residuals are shares of.
  double gravity_speed() const { return typical_acceleration * step; }
  // What each solve leaves within its tolerance adds up to a sway of about this speed, most of all in a tall stack.
  double noise_speed() const { return 50 * std::min(accuracy.tolerance, 1e-4) * gravity_speed(); }
  // Times closer than this are the same moment.
  double instant() const { return 1e-7 * step; }
  // About what a body gains by falling half its own size.
  double natural_speed(double size) const { return std::sqrt(typical_acceleration * size); }
};

}  // namespace kiln
