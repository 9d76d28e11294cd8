#pragma once

#include "core/scene/particles.h"
#include "core/scene/spec/materials.h"
#include "core/scene/spec/shapes.h"

namespace kiln {

KILN_WORDS(ParticleSource, "point", "volume", "surface", "impacts", "breaks", "liquid")
KILN_WORDS(ParticleContact, "bounce", "stick", "vanish")

}  // namespace kiln

namespace kiln::spec {

enum class ParticlePreset : std::uint8_t { kPlain, kSparks, kDust, kSmoke, kFire, kFoam };
KILN_WORDS(ParticlePreset, "plain", "sparks", "dust", "smoke", "fire", "foam")

inline constexpr Otherwise kByType{"by `type`"};
inline constexpr Written kDrawn{"a number, or [least, most]"};
inline constexpr Range kSpanRange{0, kTimeRange.high, true};
inline constexpr Range kFactorRange{-1e6, 1e6};
inline constexpr Range kKelvinRange{0, 1e6, true};

struct Emitter {
  KILN_KEY_GROUP("Particle emitter", "Where, when and how fast particles are born.");
  KILN_KEY(ParticleSource, from, Otherwise{"`point`; `volume` with a `shape`; `liquid` for foam"},
           "At `position`, in or on `shape`, where bodies strike each other, where glue or a joint breaks, or where a "
           "liquid churns");
  Placement placement;
  KILN_KEY(ShapeRef, shape, Otherwise{"the carrier's"}, "Of a volume or a surface. Any but a plane");
  KILN_KEY(Name, carried_by, "A body that carries the emitter. Nothing is born while it is absent");
  KILN_KEY(NumberOrVec3, spread, kGapRange, kLength, Otherwise{"by `type`; 0 with a shape"},
           "The standard deviation of a random offset, along the emitter's axes");
  KILN_KEY(Names, bodies, Otherwise{"all"}, "An impact or a break counts if either of its bodies is among these");
  KILN_KEY(double, min_speed, kNonNegative, kSpeed, Otherwise{"1 m/s"}, "The slowest impact that counts");
  KILN_KEY(double, rate, Range{0, 1e8}, kPerSecond, Otherwise{"by `type`; 0 with a `count`"},
           "Births, evenly spaced. From a liquid, for each of its particles that churns");
  KILN_KEY(Int, count, Range{0, kMostParticles}, Otherwise{"0; by `type` at events"},
           "Births in one burst at `start`, or at each event");
  Interval interval;
  KILN_KEY(Vec3, velocity, kSpeed, Default{0}, "At birth. It turns with the carrier");
  KILN_KEY(NumberOrPair, speed, kNonNegative, kSpeed, kDrawn, kByType,
           "Added at birth: straight out of a surface, or else in a random direction");
  KILN_KEY(double, inherit_velocity, kFactorRange, Default{1},
           "The share of the carrier's velocity that is added, or of the mean of an event's two bodies");
};

struct Brownian {
  KILN_OBJECT("Brownian motion", "Give one of the two keys.");
  KILN_KEY(double, diffusion, kNonNegative, Unit{"m²/s", 2},
           "Overdamped motion: particles have no inertia, and their mean squared displacement is 6 × this × time");
  KILN_KEY(double, temperature, kKelvinRange, kKelvins,
           "Langevin motion. `mass` defaults to that of a ball of the material, and `drag` to Stokes's law in air");
};

struct ParticleMotion {
  KILN_KEY_GROUP("Particle motion", "What moves particles after their birth.");
  KILN_KEY(double, mass, kMassRange, kKilograms, "Of one particle. Without it, forces in newtons do not act");
  KILN_KEY(double, gravity_scale, kFactorRange, kByType, "The share of gravity that acts");
  KILN_KEY(double, drag, kNonNegative, kPerSecond, kByType, "How quickly particles take on the air's velocity");
  KILN_KEY(Vec3, wind, kSpeed, Default{0}, "Added to the wind of the scene's `drag` forces");
  KILN_KEY(double, turbulence, kNonNegative, kSpeed, kByType, "The root mean square speed of eddies");
  KILN_KEY(double, eddy_size, kSizeRange, kLength, kByType, "The width of a typical eddy");
  KILN_KEY(double, temperature, kKelvinRange, kKelvins, kByType, "At birth. The air has 293.15 K");
  KILN_KEY(double, cooling_time, kSpanRange, kSeconds, kByType, "The age at which half of the heat is lost");
  KILN_KEY(double, buoyancy, kFactorRange, kByType, "1 is the lift of air of the same temperature");
  KILN_KEY(Brownian, brownian, "Random motion");
  KILN_KEY(ParticleContact, on_contact, Default{ParticleContact::kBounce}, "What happens where one meets a body");
};

struct Debris {
  KILN_OBJECT("Debris", "Draws each particle as an instance of a shape, scaled to its `width`.");
  KILN_KEY(OneOrMany<ShapeRef>, shapes, kRequired, Items{1}, "Each particle draws one of them. Any but a plane");
  KILN_KEY(bool, each_node, Default{false}, "Makes a shape of each node of a mesh file, instead of one of them all");
  KILN_KEY(NumberOrPair, spin, Range{0, 1e4}, kRadiansPerSecond, kDrawn, Otherwise{"[4, 14]"},
           "How fast it tumbles in flight");
};

struct Particles {
  KILN_OBJECT("Particles", "A particle system. Each particle draws its own value from a `[least, most]`.");
  KILN_KEY(std::string, name, kRequired, "Unique in the scene");
  KILN_KEY(ParticlePreset, type, Default{ParticlePreset::kPlain}, "Supplies the defaults of the other keys");
  KILN_KEY(double, size, kSizeRange, kLength, Otherwise{"0.5 m"},
           "The width of a source of dust, smoke or fire. The defaults are scaled to it");
  KILN_KEY(Int, seed, kNonNegative, Default{0}, "Another seed gives other particles, and so does another name");
  KILN_KEY(MaterialRef, material, Otherwise{"`TYPE_particles`"}, "For colour, friction and restitution");
  KILN_KEY(NumberOrPair, lifetime, kSpanRange, kSeconds, kDrawn, kByType, "Leaving `kill_bounds` also ends a particle");
  KILN_KEY(NumberOrPair, width, kSizeRange, kLength, kDrawn, kByType, "A particle's diameter at birth");
  KILN_KEY(double, growth, kNonNegative, kSpeed, kByType, "How fast its width grows");
  KILN_KEY(Debris, debris, "Shapes to show in place of points. They do not change the motion");
  CollisionFilter filter;
  Emitter emitter;
  ParticleMotion motion;
};

struct Air {
  KILN_OBJECT("Air", "What smoke, fire and dust ride in. Any scene with those has it.");
  KILN_KEY(double, cell_size, kSizeRange, kLength, Otherwise{"by the sources and the quality"}, "The width of a voxel");
  KILN_KEY(bool, pushes_bodies, Default{false},
           "`true` lets its pressure move the dynamic bodies that are in the smoke");
};

}  // namespace kiln::spec
