// A scene as plain values. Everything is in kilograms, seconds and the scene's own unit of length, so that positions
// pass through a bake unconverted. A force, for one, is in kg unit/s^2: whoever reads newtons converts them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/ids.h"
#include "core/geometry/shape.h"
#include "core/math/aabb.h"
#include "core/scene/forces.h"
#include "core/scene/joints.h"
#include "core/scene/material.h"
#include "core/scene/timing.h"
#include "core/scene/units.h"

namespace kiln {

enum class BodyType : std::uint8_t { kDynamic, kStatic, kKinematic };
enum class KeyInterpolation : std::uint8_t { kLinear, kSmooth };

struct Key {
  double time = 0;
  Pose pose;  // of the pivot
};

struct BodyDescription {
  std::string name;
  BodyType type = BodyType::kDynamic;
  std::uint32_t shape = 0;        // into SceneDescription::shapes
  std::uint32_t display = kNone;  // into SceneDescription::shapes: what exports show, if not `shape`
  std::uint32_t material = 0;
  Pose pose;      // of the pivot
  Vec3 velocity;  // of the centre of mass
  Vec3 angular_velocity;
  bool asleep = false;

  std::optional<double> mass;
  std::optional<Vec3> centre_of_mass;  // in the pivot's frame
  std::optional<Mat3> inertia;         // about the centre of mass, along the pivot's axes

  std::vector<Key> keys;  // of a kinematic body, in strictly rising order of time
  KeyInterpolation interpolation = KeyInterpolation::kLinear;

  // Cues, in seconds on the physics clock.
  double release_time = kInfinity;  // a kinematic body turns dynamic, and keeps its velocity
  double appear_time = 0;
  double vanish_time = kInfinity;
  double wake_time = kInfinity;

  Vec3 surface_velocity;  // a conveyor's, in the pivot's frame; only the part along the surface counts

  // Two bodies collide if each one's `groups` shares a bit with the other's `collides_with`.
  std::uint64_t groups = 1;
  std::uint64_t collides_with = ~std::uint64_t{0};
};

inline bool is_ever_dynamic(const BodyDescription& body) {
  return body.type == BodyType::kDynamic || body.release_time < kInfinity;
}

// A trigger or a piece of scenery is not, and not even a liquid meets it.
inline bool is_tangible(const BodyDescription& body) { return body.collides_with != 0 || body.groups != 0; }

// A body that tells of others that enter and leave its shape. The body itself is not tangible, so these groups choose
// what it tells of.
struct Trigger {
  BodyId body = kNone;
  std::uint64_t groups = 1, collides_with = ~std::uint64_t{0};
};

enum class Quality : std::uint8_t { kDraft, kFilm, kReference };
enum class Integrator : std::uint8_t { kRk45, kBackwardEuler, kMidpoint, kSymplecticEuler, kEuler };

// What is left unset follows from the quality.
struct SolverSettings {
  Quality quality = Quality::kFilm;
  Integrator integrator = Integrator::kRk45;
  std::optional<double> step_rate;              // steps a second
  std::optional<int> substeps;                  // steps a frame, instead of step_rate
  std::optional<double> tolerance;              // the contact solver's residual
  std::optional<double> integration_tolerance;  // RK45's error in a step
  std::optional<double> collision_tolerance;    // the distance at which contacts are found
  std::optional<int> max_sweeps;
};

struct CharacterScene;
struct DeformableScene;
struct ParticleScene;
struct LiquidScene;
struct Provenance;

struct SceneDescription {
  LengthUnit unit = LengthUnit::kMetre;
  UpAxis up = UpAxis::kY;
  Vec3 gravity{0, -9.81, 0};
  Timing timing;
  SolverSettings solver;
  bool sleep_enabled = true;
  std::optional<Aabb> kill_bounds;  // a dynamic body vanishes when its centre of mass is outside

  std::vector<Material> materials;
  std::vector<MaterialPair> material_pairs;
  std::vector<Shape> shapes;             // shared between bodies
  std::vector<BodyDescription> bodies;   // sorted by their names, which are unique: the index is the BodyId
  std::vector<JointDescription> joints;  // glue comes last
  std::vector<SpringDescription> springs;
  std::vector<ForceDescription> forces;
  std::vector<std::array<BodyId, 2>> passing_pairs;  // never collide; sorted, each with its lower id first
  std::vector<Trigger> triggers;                     // by rising body

  // Each has its own header, and is null if the scene has none. Copies of a scene share them.
  std::shared_ptr<const DeformableScene> deformables;
  std::shared_ptr<const ParticleScene> particles;
  std::shared_ptr<const LiquidScene> liquids;
  std::shared_ptr<const Provenance> provenance;
  std::shared_ptr<const CharacterScene> characters;
};

}  // namespace kiln
