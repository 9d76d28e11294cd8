// A subsystem is simulated beside the rigid bodies, on their clock: deformables, particles or liquids. The coupling is
// staggered: the bodies step first, then each subsystem takes the same step and may correct theirs.
#pragma once

#include <functional>
#include <string_view>

#include "core/frame/shot.h"
#include "core/scene/stored_state.h"
#include "core/subsystem/body_constraint.h"
#include "core/subsystem/current.h"
#include "core/subsystem/draught.h"
#include "core/subsystem/obstacle.h"
#include "core/subsystem/point_forces.h"

namespace kiln {

// What a liquid does to a point of a deformable: a force, and `drag` times how far the point lags behind a velocity.
struct PointLoad {
  Vec3 force, velocity;
  double drag = 0;
};

struct SurfaceLoad {
  std::vector<PointLoad> points;  // the first of the deformable's, or none
  bool is_steady = true;          // so that a sleeper may stay asleep
};

// The step that the bodies have just taken.
struct SubsystemStep {
  std::int64_t index = 0;  // from 0
  double start = 0, dt = 0;
  PointForces forces;
  std::span<const Event> events;

  // The bodies that are present and may reach into the box during the step, by rising id.
  std::function<std::vector<Obstacle>(const Aabb&)> obstacles_in;
  // Nothing if the body is absent.
  std::function<std::optional<Obstacle>(BodyId)> obstacle;
  // The contact and joint constraints on a dynamic body. One between two such bodies is listed for both.
  std::function<std::vector<BodyConstraint>(BodyId)> constraints_on;

  // What the other subsystems do to this one; see coupling/meetings.h.
  std::span<const SurfaceLoad> surface_loads;  // by deformable, or none
  const Current* current = nullptr;            // of the liquids, if there are any
  const Draught* draught = nullptr;            // if there is air
};

// The coupling force: the mean acceleration that a subsystem gave a dynamic body in a step. The body is moved by dt^2
// times the difference from Obstacle::assumed, and its next step assumes the steady part of this one.
struct Reaction {
  BodyId body = kNone;
  Twist acceleration;
  Twist constraint_response;  // from its contacts and joints, if the subsystem solved for those too

  // Of a subsystem that took substeps. What acts late in the step moves the body less than that.
  Twist lag;                // to be added to its move
  double last_substep = 1;  // as a fraction of the step
};

// It becomes a Warning, once for each kind and object. The message names the object.
struct SubsystemWarning {
  std::string kind, object, message;
  BodyId body = kNone;
};

struct SubsystemLog {
  std::vector<Reaction> reactions;  // at most one for a body; one that has none feels nothing
  std::vector<SubsystemWarning> warnings;
  std::vector<Event> events;
  double residual = 0;     // the greatest error that a solve left, as a multiple of its tolerance
  std::string not_finite;  // the name of an object whose state stopped being finite, which ends the run
};

// The wall that a liquid's particle lies against.
struct NearWall {
  std::uint32_t particle = 0;  // into its ParticleSample
  Vec3 normal;
  double distance = 0;
};

// A subsystem's part of a frame. Its lists are in the order in which `describe` added to the shot's.
struct SubsystemSample {
  std::vector<DeformableSample> deformables;
  std::vector<ParticleSample> particles;
  std::vector<std::vector<NearWall>> walls;         // by liquid, for its surface
  double kinetic_energy = 0, potential_energy = 0;  // in kg unit^2/s^2
  double deepest_overlap = 0;                       // of the last step
  std::uint32_t awake = 0;                          // deformables
  double time = 0;                                  // of particles, on the physics clock
  AirSample air;                                    // from `complete`
};

class Subsystem {
 public:
  virtual ~Subsystem() = default;

  virtual void describe(Shot& shot) const = 0;
  virtual void step(const SubsystemStep& step, SubsystemLog& log) = 0;

  // As it is now. A frame is blended from two such samples, and then given to `complete`, which may add what is not
  // to be blended, such as a liquid's surface.
  virtual SubsystemSample sample() const = 0;
  virtual void complete(SubsystemSample& /*sample*/) const {}

  // Frees its scratch, since a frame is about to need the room.
  virtual void make_room() {}

  // Whether it has something that a stored state would hold, and that is not asleep.
  virtual bool is_awake() const { return false; }

  // Adds what a stored state holds of it.
  virtual void store(StoredState& /*state*/) const {}

  // All that a new subsystem of the same scene needs to resume deterministically. `restore` throws UnfitSavedRun.
  virtual std::string save() const = 0;
  virtual void restore(std::string_view bytes) = 0;
};

}  // namespace kiln
