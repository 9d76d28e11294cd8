// The units, forms and keys that many parts of a scene share.
#pragma once

#include "core/scene/keywords.h"
#include "core/scene/spec/key.h"

namespace kiln::spec {

// Lengths, speeds and accelerations are in the scene's own unit. All else is SI.
inline constexpr Unit kLength{"length"}, kSpeed{"length/s"}, kAcceleration{"length/s²"};
inline constexpr Unit kSeconds{"s"}, kPerSecond{"1/s"}, kDegrees{"degrees"}, kRadiansPerSecond{"rad/s"};
inline constexpr Unit kKilograms{"kg"}, kDensity{"kg/m³", -3}, kPascals{"Pa", -1}, kKelvins{"K"};
inline constexpr Unit kNewtons{"N", 1}, kNewtonMetres{"N m", 2}, kNewtonsPerMetre{"N/m"}, kNewtonSeconds{"N s", 1};

using Names = OneOrMany<Name>;
using NumberOrVec3 = std::variant<double, Vec3>;
using NumberOrPair = std::variant<double, Pair>;
using Colour = std::variant<std::string, Vec3>;
using Quaternion = std::array<double, 4>;

inline constexpr Written kColourForms{R"("#rrggbb", or [r, g, b] from 0 to 1)", "^#[0-9a-fA-F]{6}$"};
inline constexpr Written kRotationForms{
    R"({"axis": [x, y, z], "degrees": a}, {"xyzw": [x, y, z, w]} or {"euler_xyz": [a, b, c]})"};

struct FrameNumber {
  KILN_OBJECT("Moment",
              "A number of seconds on the physics clock, or `{\"frame\": 1020}` for the time at which that frame is "
              "sampled. A key's range is that of the seconds.");
  KILN_KEY(double, frame, kRequired, Range{-2e9, 2e9}, "Counted as `start_frame` is. It may have a fraction");
};

// The type of every key that says when, and not for how long. The builder reads it with `seconds_of`.
using Moment = std::variant<double, FrameNumber>;

struct Rotation {
  KILN_OBJECT("Rotation", "Give `axis` with `degrees`, or `xyzw`, or `euler_xyz`.");
  KILN_KEY(Vec3, axis, "The axis to turn about, of any length");
  KILN_KEY(double, degrees, kDegrees, "The angle, counter-clockwise seen from the axis's tip");
  KILN_KEY(Quaternion, xyzw, Written{"[x, y, z, w]"}, "A quaternion, which kiln normalises");
  KILN_KEY(Vec3, euler_xyz, kDegrees, "Turns about the fixed x axis, then y, then z, as in Blender's XYZ mode");
};

struct Placement {
  KILN_KEY_GROUP();
  KILN_KEY(Vec3, position, kLength, "Where its pivot is");
  KILN_KEY(Rotation, rotation, kRotationForms, "How it is turned about its pivot");
};

struct Keyframe {
  KILN_OBJECT("Keyframe", "What a keyframe leaves out stays as in the one before, or for the first as in the object.");
  KILN_KEY(Moment, time, kRequired, kKeyTimeRange, kSeconds, "Later than the keyframe before");
  Placement placement;
};

struct Bounds {
  KILN_OBJECT("Bounds", "A box along the world's axes.");
  KILN_KEY(Vec3, min, kRequired, kLength, "The low corner");
  KILN_KEY(Vec3, max, kRequired, kLength, "The high corner");
};

struct Region {
  KILN_OBJECT("Region", "A box along the world's axes, or a sphere.");
  KILN_KEY(Vec3, min, kLength, "The low corner of a box");
  KILN_KEY(Vec3, max, kLength, "The high corner of a box");
  KILN_KEY(Vec3, centre, Alias{"center"}, kLength, "The centre of a sphere");
  KILN_KEY(double, radius, kPositive, kLength, "The radius of a sphere");
};

struct CollisionFilter {
  KILN_KEY_GROUP();
  KILN_KEY(Names, groups, Otherwise{"`default`"}, "The collision groups that it is in");
  KILN_KEY(Names, collides_with, Otherwise{"all"},
           "The groups that it collides with. Two objects collide if each is in a group that the other lists");
};

struct Interval {
  KILN_KEY_GROUP();
  KILN_KEY(Moment, start, kTimeRange, kSeconds, Otherwise{"at once"}, "When it starts, on the physics clock");
  KILN_KEY(Moment, end, kTimeRange, kSeconds, Default{kInfinity}, "When it stops");
};

}  // namespace kiln::spec
