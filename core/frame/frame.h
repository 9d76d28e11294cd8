// What a bake produces. Lengths are in the scene's unit; energies are in joules and impulses in newton seconds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/ids.h"
#include "core/frame/air.h"
#include "core/frame/forces.h"
#include "core/frame/points.h"
#include "core/math/pose.h"
#include "core/scene/timing.h"

namespace kiln {

struct BodySample {
  Pose pose;      // of the pivot; the quaternion never flips sign from one frame to the next
  Vec3 velocity;  // of the centre of mass, in a second of the physics clock
  Vec3 angular_velocity;
  bool asleep = false;
  bool present = true;  // false before a body appears and after it vanishes; it then holds its pose

  bool operator==(const BodySample&) const = default;
};

struct FrameMetrics {
  double kinetic_energy = 0;
  double potential_energy = 0;     // of gravity, from the origin, and of springs
  double deepest_overlap = 0;      // between awake bodies and what they touch
  double worst_residual = 0;       // of the contact solver, in the steps since the last frame
  std::uint32_t awake_bodies = 0;  // and deformables

  bool operator==(const FrameMetrics&) const = default;
};

enum class EventKind : std::uint8_t {
  kImpact,
  kSleep,
  kWake,
  kRelease,
  kAppear,
  kVanish,
  kLeftBounds,
  kBreak,
  kEnter,
  kExit
};

struct Event {
  EventKind kind = EventKind::kImpact;
  double time = 0;  // s on the physics clock
  BodyId a = kNone;
  BodyId b = kNone;  // of an impact or a break; or the trigger that a enters or exits
  // The rest is for impacts, and for breaks, whose impulse is the last one that the joint bore.
  Vec3 point;
  Vec3 normal;                  // from a to b
  double impulse = 0;           // along the normal
  double speed = 0;             // of approach
  std::uint32_t joint = kNone;  // that broke: into Shot::joints, or kNone for glue
  // Into Shot::deformables, in place of a and b. A deformable's break is a tear, and its release is that of a pin.
  std::uint32_t deformable_a = kNone, deformable_b = kNone;

  bool operator==(const Event&) const = default;
};

// A place where the bake could not keep its promise, or did something that the user should know of.
struct Warning {
  std::string kind;  // a stable word for scripts, such as "overlap"
  std::string message;
  double frame = 0;
  BodyId a = kNone, b = kNone;
  std::string object;  // the name of the deformable, particles or liquid that it is about; or empty

  bool operator==(const Warning&) const = default;
};

// What a joint does to its body a, along world axes, in newtons and in newton metres about its anchor.
struct JointLoad {
  Vec3 force, torque;
  bool broken = false;

  bool operator==(const JointLoad&) const = default;
};

struct Frame {
  SampleTime when;
  std::vector<BodySample> bodies;  // one for each of Shot::bodies, static ones too
  std::vector<JointLoad> joints;   // one for each of Shot::joints
  FrameMetrics metrics;
  std::vector<Event> events;                  // since the last frame, in order of time
  std::vector<Warning> warnings;              // since the last frame
  std::vector<DeformableSample> deformables;  // one for each of Shot::deformables
  std::vector<ParticleSample> particles;      // one for each of Shot::particles
  std::optional<FrameForces> forces;          // if the bake records them
  AirSample air;                              // if the shot has air
};

}  // namespace kiln
