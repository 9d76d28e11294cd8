// How dynamic bodies move when nothing touches them: gravity, springs, force fields, damping and gyroscopic torque,
// under the scene's integrator. Contact enters as impulses between calls to `advance`.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "core/forces/field.h"
#include "core/rigid/inertia.h"
#include "core/rigid/step_failure.h"

namespace kiln {

class Flotation;

// A direction in which a force resists motion, for the implicit step's M + hD + h^2 K. With u the speed along it,
//   u = linear . (v_b - v_a) + angular_b . w_b - angular_a . w_a,
// the force along it falls by damping for a unit of u, and by stiffness for a unit of its integral.
struct Compliance {
  BodyId a = kNone, b = kNone;  // either may be kNone, or a body that is not dynamic
  Vec3 linear, angular_a, angular_b;
  double stiffness = 0, damping = 0;
};

// Bodies that move as one rigid body.
struct Composite {
  struct Piece {
    BodyId id = kNone;
    Pose frame;  // its principal frame, in that of the whole
  };

  std::vector<Piece> pieces;  // by rising id
  BodyInertia inertia;        // whose frame is in the world, with the pieces where the scene places them
  double linear_damping = 0, angular_damping = 0;
  bool is_held = false;  // by something immovable, so no force changes its velocity
};

// Dynamic bodies that are advanced together, by rising id. With any body, a set holds all the dynamic bodies that
// springs join it to. The other end of a spring that is not in the set follows its keys; if that body is dynamic
// or absent, the spring is slack.
struct BodySet {
  std::span<const BodyId> ids;
  std::span<Motion> motions;
  // By body, for `advance`: backward Euler's retries so far in this step. If empty, the call is taken to be the step.
  std::span<int> implicit_retries = {};
  // By body, for `advance`, or empty: what it is a piece of, or null. The motion of the first piece stands for that of
  // the whole, and those of the others are not used.
  std::span<const Composite* const> composites = {};
};

// What a program does to a body, about its centre of mass.
struct AppliedLoad {
  Twist force;    // through a step
  Twist impulse;  // at its start
};

// Constant during a step; every const member may be called from many threads at once.
class FreeMotion {
 public:
  // Both arguments must outlive it.
  FreeMotion(const SceneDescription& scene, const std::vector<BodyInertia>& inertias);
  ~FreeMotion();

  // A steady force and torque from a subsystem. They are set from its state before each step.
  void set_coupling_force(BodyId body, const Vec3& force, const Vec3& torque);

  // For the step that starts at `time`, in place of those for the last.
  void set_applied_loads(double time, std::map<BodyId, AppliedLoad> loads);

  // Its dry hollows are set from the state before each step, too.
  Flotation& flotation() const;

  std::span<const Field> fields() const;

  // Moves the bodies from `time` to `time + dt`. The result for a body depends only on those that springs join it
  // to. Returns a body for which the integrator could not meet its tolerance, or kNone. With `implicitly`, those that
  // feel more than gravity take backward Euler, whatever the scene's integrator. Throws StepFailure if that uses up its
  // budget.
  BodyId advance(BodySet bodies, double time, double dt, bool implicitly = false) const;

  // The rate of change of each body's velocity, gyroscopic part included.
  void accelerations(BodySet bodies, double time, std::span<Twist> out) const;

  // True if nothing but gravity acts on the body between the two times, impulses apart. Given `whereabouts`, a box that
  // holds its centre of mass meanwhile, forces that act elsewhere do not count.
  bool feels_only_gravity(BodyId body, double from, double to, const Aabb& path_bounds = kEverywhere) const;
  // A quick way to know that for many bodies, if it holds at all times.
  bool are_unforced(std::span<const BodyId> bodies) const;

  // Appends the stiffness and damping of all that acts on the bodies.
  void compliances(BodySet bodies, double time, std::vector<Compliance>& out) const;

  // The bodies of any type that springs join `body` to.
  std::span<const BodyId> sprung_to(BodyId body) const;

  // The first moment after `time` at which a force starts, stops or gives its impulse, for this body; or infinity.
  double next_change(BodyId body, double time, const Aabb& path_bounds = kEverywhere) const;

  // Whether any force starts, stops, gives its impulse or varies with the clock in [from, to).
  bool anything_changes(double from, double to) const;

  // Whether one does so for a body held still at `pose`. Such a body must be awake.
  bool disturbs(BodyId body, const Pose& pose, double from, double to) const;

  // The change of velocity from the impulses and explosions that reach the body in [from, to).
  Twist impulse_response(BodyId body, const Pose& pose, double from, double to) const;

  // Stored in the springs, given the principal pose of every body, in kg unit^2/s^2. Those that end at an
  // absent body hold none.
  double spring_energy(std::span<const Pose> poses, const std::function<bool(BodyId)>& is_absent = {}) const;

 private:
  struct Model;
  std::unique_ptr<Model> model_;
};

// The forces of a scene that is being settled: those that act at time 0, held as they are then, in calm
// water and with no impulses.
std::vector<ForceDescription> steady_forces(const std::vector<ForceDescription>& forces);

}  // namespace kiln
