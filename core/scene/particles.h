// Systems of particles, as a scene describes them. Units are the core's: see scene.h.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/ids.h"
#include "core/math/pose.h"

namespace kiln {

inline constexpr double kAirTemperature = 293.15;          // K
inline constexpr std::size_t kMostParticles = 10'000'000;  // alive at once

// Each particle draws its own value, evenly from between the two.
struct ParticleRange {
  double low = 0, high = 0;
};

enum class ParticleSource : std::uint8_t { kPoint, kVolume, kSurface, kImpacts, kBreaks, kLiquid };

constexpr bool is_event(ParticleSource source) {
  return source == ParticleSource::kImpacts || source == ParticleSource::kBreaks;
}

struct EmitterDescription {
  ParticleSource source = ParticleSource::kPoint;
  std::uint32_t shape = kNone;  // of a volume or a surface: into SceneDescription::shapes
  BodyId carrier = kNone;
  Pose pose;    // in the frame of the carrier's pivot, or else in the world
  Vec3 spread;  // the standard deviations of a Gaussian offset, along the emitter's axes

  double start = 0, end = kInfinity;
  double rate = 0;          // in a second; from a liquid, for each of its particles that churns
  std::uint64_t count = 0;  // at `start`, or at each event

  std::optional<std::vector<BodyId>> bodies;  // whose events count, by rising id; all if unset
  double least_speed = 0;                     // of an impact that counts

  Vec3 velocity;         // along the emitter's axes
  ParticleRange speed;   // out of a surface, or else in any direction
  double inherited = 1;  // the share of the velocity of the carrier, or of an event's bodies
};

struct TurbulenceDescription {
  double speed = 0;  // root mean square
  double size = 1;   // of a typical eddy
  Vec3 drift;        // the velocity at which the eddies travel
};

// A particle's excess over the air's temperature is that at its birth, over 1 + age / cooling_time.
struct ParticleHeat {
  double temperature = kAirTemperature;  // at birth, in the middle of the source
  double cooling_time = kInfinity;
  double buoyancy = 0;  // times the lift of an ideal gas: gravity, times the excess over the air's temperature
};

enum class ParticleContact : std::uint8_t { kBounce, kStick, kVanish };

// How particles are drawn as solid things. It has no bearing on where they go.
struct DebrisDescription {
  // Into SceneDescription::shapes, or none for plain points. Each is centred on its pivot, and sized for a width of 1.
  std::vector<std::uint32_t> shapes;
  ParticleRange spin;  // rad/s, in flight
};

struct ParticleSystemDescription {
  std::string name;
  std::uint64_t seed = 0;
  std::uint32_t material = 0;
  EmitterDescription emitter;

  ParticleRange lifetime{kInfinity, kInfinity};
  ParticleRange width{0.01, 0.01};  // at birth
  double growth = 0;                // of the width, in a second
  bool is_gas = false;              // puffs, which meet bodies only with their middles, and slip along them

  std::optional<double> mass;  // of one particle; without it, only forces for a unit of mass act
  double gravity_scale = 1;
  double drag = 0;  // 1/s: the rate at which a particle takes on the velocity of the air
  Vec3 wind;        // beside the scene's
  TurbulenceDescription turbulence;
  std::optional<ParticleHeat> heat;

  // Brownian motion is one of these. The first leaves particles no inertia, and its drag may be infinite.
  std::optional<double> diffusion;      // unit^2/s
  std::optional<double> thermal_speed;  // sqrt(k T / mass)

  ParticleContact on_contact = ParticleContact::kBounce;
  std::uint64_t groups = 1;  // as for bodies
  std::uint64_t collides_with = ~std::uint64_t{0};

  DebrisDescription debris;
};

inline constexpr double kMostAirCells = 16e6;  // at once, with those around the smoke: about 2 GB

// The air that puffs ride in. All the systems of puffs share it, and its rates are those that suit them best.
struct AirDescription {
  double cell_size = 0;
  double usual_cells = 1.2e6;      // up to which the grid also follows air that is fast but clear
  double coarsens_at = kInfinity;  // a count of cells, past which their size doubles
  bool pushes_bodies = false;

  double fade_rate = 0;  // 1/s, of smoke and dust
  double cooling = 0;    // 1/(K s): heat falls by this times its square

  std::vector<std::string> fires;  // the systems whose puffs are fuel
  double burn_rate = 0;            // 1/s
  ParticleHeat flame;
};

struct ParticleScene {
  std::vector<ParticleSystemDescription> systems;  // sorted by name
  std::optional<AirDescription> air;               // if any of them are puffs
};

}  // namespace kiln
