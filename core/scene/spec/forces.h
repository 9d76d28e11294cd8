#pragma once

#include "core/scene/spec/common.h"

namespace kiln::spec {

inline constexpr Range kPeriodRange{1e-6, kLargestNumber};

struct AnyForce {
  KILN_KEY_GROUP("Every force", "What a force acts on. One that has a `start`, even 0, wakes sleepers then.");
  KILN_KEY(Names, bodies, Alias{"body"}, Otherwise{"all"}, "Bodies and other objects, by name or pattern");
  KILN_KEY(Region, region, Otherwise{"everywhere"}, "It acts on a body whose centre of mass is inside");
};

struct VectorStrength {
  KILN_KEY_GROUP();
  KILN_KEY(Vec3, force, kNewtons, "The same force on each body");
  KILN_KEY(Vec3, acceleration, kAcceleration, "Instead of `force`: the same acceleration, whatever the mass");
};

struct RadialField {
  KILN_KEY_GROUP();
  KILN_KEY(Vec3, position, kRequired, kLength, "Its centre");
  KILN_KEY(double, force, kNewtons, "Its strength at `radius`. A negative one acts the other way");
  KILN_KEY(double, acceleration, kAcceleration, "Instead of `force`: the same acceleration, whatever the mass");
  KILN_KEY(double, radius, kSizeRange, kLength, Otherwise{"1 m"}, "Where it is strongest. Inside, it falls to 0");
  KILN_KEY(Int, falloff, Range{0, 8}, Otherwise{"2 for an attractor, 1 for a vortex"},
           "Beyond `radius`, it fades with this power of the distance");
};

struct UniformForce {
  KILN_OBJECT("Uniform force", "The same everywhere, at the centre of mass.", "uniform");
  VectorStrength strength;
  Interval interval;
  AnyForce scope;
};

struct Gusts {
  KILN_OBJECT("Gusts", "Turbulence in the wind.");
  KILN_KEY(double, speed, kRequired, kNonNegative, kSpeed, "The root mean square of the velocity that gusts add");
  KILN_KEY(double, period, kPeriodRange, kSeconds, Default{1}, "The time from one typical gust to the next");
  KILN_KEY(double, size, kSizeRange, kLength, Default{kInfinity},
           "Bodies farther apart than this feel different gusts");
  KILN_KEY(Int, seed, kNonNegative, Default{0}, "Another seed gives other gusts");
};

struct DragForce {
  KILN_OBJECT("Drag", "Air resistance, and wind.", "drag");
  KILN_KEY(double, linear, kNonNegative, Unit{"N s/m"}, Default{0}, "Drag that grows with the speed");
  KILN_KEY(double, quadratic, kNonNegative, Unit{"N s²/m²", -1}, Default{0},
           "Drag that grows with its square. In air: about 0.6 × the frontal area in m² × the drag coefficient");
  KILN_KEY(Vec3, wind, kSpeed, Default{0}, "The air's mean velocity");
  KILN_KEY(Gusts, gusts, "Varies the wind");
  Interval interval;
  AnyForce scope;
};

struct AttractorForce {
  KILN_OBJECT("Attractor", "Pulls towards a point.", "attractor");
  RadialField field;
  KILN_KEY(Name, carried_by, "A body that never turns dynamic, and carries `position`. The region stays where it is");
  Interval interval;
  AnyForce scope;
};

struct VortexForce {
  KILN_OBJECT("Vortex", "Swirls about an axis through `position`.", "vortex");
  RadialField field;
  KILN_KEY(Vec3, axis, Otherwise{"up"}, "It swirls counter-clockwise, seen from the tip");
  KILN_KEY(double, pull, Default{0}, "Its strength towards the axis, in the unit of `force` or `acceleration`");
  KILN_KEY(double, lift, Default{0}, "The same along the axis. It is full within `radius`");
  Interval interval;
  AnyForce scope;
};

struct Wave {
  KILN_OBJECT("Wave", "A sine wave on the water. The heights of several add up.");
  KILN_KEY(double, height, kRequired, kNonNegative, kLength, "From trough to crest");
  KILN_KEY(double, length, kRequired, kSizeRange, kLength, "From crest to crest");
  KILN_KEY(double, period, kPeriodRange, kSeconds, Otherwise{"that of deep water"}, "The time between crests");
  KILN_KEY(Vec3, direction, Otherwise{"x"}, "The level direction in which it runs");
  KILN_KEY(double, phase_degrees, kDegrees, Default{0}, "At 0, a crest is at the origin at time 0");
};

struct WaterForce {
  KILN_OBJECT("Water", "Buoyancy and drag under a surface that bodies do not disturb.", "water");
  KILN_KEY(double, level, kLength, Otherwise{"the top of a box `region`, or 0"}, "The height of the calm surface");
  KILN_KEY(double, density, kDensityRange, kDensity, Default{1000}, "Bodies that are less dense float");
  KILN_KEY(double, damping, kNonNegative, kPerSecond, Default{1}, "It ends slow bobbing");
  KILN_KEY(double, drag_coefficient, kNonNegative, Default{1}, "It slows fast bodies");
  KILN_KEY(Vec3, current, kSpeed, Default{0}, "The water's velocity");
  KILN_KEY(std::vector<Wave>, waves, "Waves on the surface");
  Interval interval;
  AnyForce scope;
};

struct PointForce {
  KILN_OBJECT("Point force", "Pushes at a point of a body.", "force");
  VectorStrength strength;
  KILN_KEY(Vec3, point, kLength, Otherwise{"the centre of mass"}, "In the world at time 0. The body carries it");
  KILN_KEY(bool, turns_with_body, Default{false}, "Whether it turns with the body, as a thruster does");
  Interval interval;
  AnyForce scope;
};

struct TorqueForce {
  KILN_OBJECT("Torque", "Turns a body.", "torque");
  KILN_KEY(Vec3, torque, kRequired, kNewtonMetres, "About the world's axes");
  KILN_KEY(bool, turns_with_body, Default{false}, "Whether it turns with the body");
  Interval interval;
  AnyForce scope;
};

struct ImpulseForce {
  KILN_OBJECT("Impulse", "Strikes once. Give `impulse`, `angular_impulse` or both.", "impulse");
  KILN_KEY(Vec3, impulse, kNewtonSeconds, "The momentum that it adds");
  KILN_KEY(Vec3, angular_impulse, Unit{"N m s", 2}, Default{0}, "The angular momentum that it adds");
  KILN_KEY(Vec3, point, kLength, Otherwise{"the centre of mass"}, "In the world at time 0. The body carries it");
  KILN_KEY(Moment, time, kTimeRange, kSeconds, Default{0}, "When it strikes, on the physics clock");
  AnyForce scope;
};

struct ExplosionForce {
  KILN_OBJECT("Explosion", "Throws bodies outward, once.", "explosion");
  KILN_KEY(Vec3, position, kRequired, kLength, "Its centre");
  KILN_KEY(double, radius, kRequired, kSizeRange, kLength, "It fades in a straight line, to nothing at this distance");
  KILN_KEY(double, impulse, kNewtonSeconds, "Its strength at the centre");
  KILN_KEY(double, speed, kSpeed, "Instead of `impulse`: the speed that it adds at the centre, whatever the mass");
  KILN_KEY(Moment, time, kTimeRange, kSeconds, Default{0}, "When it goes off, on the physics clock");
  AnyForce scope;
};

using Force = std::variant<UniformForce, DragForce, AttractorForce, VortexForce, WaterForce, PointForce, TorqueForce,
                           ImpulseForce, ExplosionForce>;

}  // namespace kiln::spec
