// Joints and springs. Points and axes are in the world, with the bodies where the scene places them at time 0.
#pragma once

#include "core/scene/spec/common.h"

namespace kiln::spec {

// A degree of freedom is a turn or a slide, and the units of its keys follow from which.
inline constexpr Unit kAngleOrLength{"degrees or length"}, kTorqueOrForce{"N m or N"};

struct MotorGoal {
  KILN_KEY_GROUP();
  KILN_KEY(double, speed, Unit{"rad/s or length/s"}, "A speed to keep");
  KILN_KEY(double, target, kAngleOrLength, "Instead of `speed`: a place to go to");
};

struct MotorKeyframe {
  KILN_OBJECT("Motor keyframe", "All of a motor's keyframes have speeds, or all have targets.");
  KILN_KEY(Moment, time, kRequired, kKeyTimeRange, kSeconds, "Later than the keyframe before");
  MotorGoal goal;
};

enum class MotorInterpolation : std::uint8_t { kLinear, kEased };
KILN_WORDS(MotorInterpolation, "linear", "eased")

struct Motor {
  KILN_OBJECT("Motor", "Give one of `speed`, `target` and `keys`.");
  MotorGoal goal;
  KILN_KEY(std::vector<MotorKeyframe>, keys, Items{1}, "The first and the last hold beyond their times");
  KILN_KEY(MotorInterpolation, interpolation, Default{MotorInterpolation::kLinear}, "`eased` levels off at each key");
  KILN_KEY(double, max_torque, kNonNegative, kNewtonMetres, Default{kInfinity}, "The limit of a motor that turns");
  KILN_KEY(double, max_force, kNonNegative, kNewtons, Default{kInfinity}, "The limit of a motor that slides");
};

struct JointSpring {
  KILN_OBJECT("Joint spring", "Give `stiffness`, `damping` or both.");
  KILN_KEY(double, stiffness, kNonNegative, Unit{"N m/rad or N/m"}, Default{0}, "How hard it pulls towards its rest");
  KILN_KEY(double, damping, kNonNegative, Unit{"N m s/rad or N s/m"}, Default{0}, "How hard it resists speed");
  KILN_KEY(double, rest, kAngleOrLength, Otherwise{"as placed"}, "Where it is slack. Not for a ball or a cone-twist");
};

struct OpenLimits {
  KILN_OBJECT("Limits", "For a limit on one side only.");
  KILN_KEY(double, min, kAngleOrLength, "The lower limit");
  KILN_KEY(double, max, kAngleOrLength, "The upper limit");
};

using Limits = std::variant<Pair, OpenLimits>;

struct JointResistance {
  KILN_KEY_GROUP();
  KILN_KEY(double, friction, kNonNegative, kTorqueOrForce, Default{0},
           "Dry friction: the most that it holds, and its drag when it slips");
  KILN_KEY(JointSpring, spring, "Pulls the joint towards its rest");
};

struct FreedomSettings {
  KILN_KEY_GROUP("Degree of freedom", "Of a turn, the first unit applies, and of a slide the second.");
  KILN_KEY(Limits, limits, kAngleOrLength, Written{"[min, max]"},
           "`[min, max]`. Angles and offsets are 0 as placed, and a distance joint's are whole distances");
  JointResistance resistance;
  KILN_KEY(Motor, motor, "Drives the joint");
};

struct Freedom {
  KILN_OBJECT("Axis settings", "One axis of a joint that has several.");
  FreedomSettings settings;
};

enum class AxisState : std::uint8_t { kLocked, kFree };
KILN_WORDS(AxisState, "locked", "free")

using Axis = std::variant<AxisState, Freedom>;
inline constexpr Written kAxisForms{R"("locked", "free", or an object such as {"limits": [-1, 1]})"};
using Twist = std::variant<double, Pair, AxisState, Freedom>;

struct Ends {
  KILN_KEY_GROUP();
  KILN_KEY(Name, a, kRequired, "A body");
  KILN_KEY(Name, b, Otherwise{"the world"}, "The other body");
};

struct TwoAnchors {
  KILN_KEY_GROUP();
  KILN_KEY(Vec3, anchor_a, kLength, Otherwise{"the pivot of `a`"}, "The point that `a` carries");
  KILN_KEY(Vec3, anchor_b, kLength, Otherwise{"the pivot of `b`"}, "The point that `b` carries. Required without `b`");
};

struct AnyJoint {
  KILN_KEY_GROUP("Every joint", "Points and axes are in the world, with the bodies as placed at time 0.");
  Ends ends;
  KILN_KEY(std::string, name, Otherwise{"`joint_N`, by its place in the list"}, "Unique; for events and joint loads");
  KILN_KEY(bool, collide, Default{false}, "Whether the two bodies still collide with each other");
  KILN_KEY(double, break_force, kPositive, kNewtons, Default{kInfinity}, "The force at which it breaks");
  KILN_KEY(double, break_torque, kPositive, kNewtonMetres, Default{kInfinity}, "The torque at which it breaks");
};

struct BallJoint {
  KILN_OBJECT("Ball joint", "Turns every way about a point.", "ball");
  AnyJoint common;
  KILN_KEY(Vec3, anchor, kRequired, kLength, "Where the joint is");
  JointResistance resistance;
};

struct HingeJoint {
  KILN_OBJECT("Hinge joint", "Turns about one axis.", "hinge");
  AnyJoint common;
  KILN_KEY(Vec3, anchor, kRequired, kLength, "A point on the axis");
  KILN_KEY(Vec3, axis, kRequired, "What it turns about");
  FreedomSettings freedom;
};

struct SliderJoint {
  KILN_OBJECT("Slider joint", "Slides along one axis.", "slider");
  AnyJoint common;
  KILN_KEY(Vec3, anchor, kLength, Otherwise{"the pivot of `a`"}, "Where the joint is");
  KILN_KEY(Vec3, axis, kRequired, "What it slides along");
  FreedomSettings freedom;
};

struct UniversalJoint {
  KILN_OBJECT("Universal joint", "Turns about two axes, as a drive shaft's coupling does.", "universal");
  AnyJoint common;
  KILN_KEY(Vec3, anchor, kRequired, kLength, "Where the axes cross");
  KILN_KEY(Vec3, axis_a, kRequired, "The axis that is fixed in `a`");
  KILN_KEY(Vec3, axis_b, kRequired, "The axis that is fixed in `b`, at right angles to `axis_a`");
  KILN_KEY(Axis, about_a, kAxisForms, Otherwise{"`free`"}, "The turn about `axis_a`");
  KILN_KEY(Axis, about_b, kAxisForms, Otherwise{"`free`"}, "The turn about `axis_b`");
};

struct FixedJoint {
  KILN_OBJECT("Fixed joint", "Welds two bodies.", "fixed");
  AnyJoint common;
  KILN_KEY(Vec3, anchor, kLength, Otherwise{"the pivot of `a`"}, "Where its torque is measured");
};

struct DistanceJoint {
  KILN_OBJECT("Distance joint", "A rigid rod; or, with the keys of a degree of freedom, a strut.", "distance");
  AnyJoint common;
  TwoAnchors anchors;
  KILN_KEY(double, length, kSizeRange, kLength, Otherwise{"as placed"}, "Of a rigid rod");
  FreedomSettings freedom;
};

struct RopeJoint {
  KILN_OBJECT("Rope joint", "A rope without mass: it pulls, and never pushes.", "rope");
  AnyJoint common;
  TwoAnchors anchors;
  KILN_KEY(double, length, kSizeRange, kLength, Otherwise{"as placed"}, "The greatest distance between the anchors");
};

struct ConeTwistJoint {
  KILN_OBJECT("Cone-twist joint", "A shoulder or a hip: it swings within a cone, and twists.", "cone_twist");
  AnyJoint common;
  KILN_KEY(Vec3, anchor, kRequired, kLength, "Where the joint is");
  KILN_KEY(Vec3, axis, kRequired, "The middle of the cone");
  KILN_KEY(Vec3, axis_y, "At right angles to `axis`. A cone with two angles needs it");
  KILN_KEY(NumberOrPair, swing, kRequired, Range{0.01, 179}, kDegrees, Written{"an angle, or [about y, about z]"},
           "The widest swing, or `[about y, about z]`");
  KILN_KEY(Twist, twist, kDegrees, Otherwise{"`free`"}, "The widest twist each way, or `[min, max]`");
  JointResistance resistance;
};

struct SixAxisJoint {
  KILN_OBJECT("Six-axis joint", "A generic joint: each of six axes is locked, free or limited.", "six_axis");
  AnyJoint common;
  KILN_KEY(Vec3, anchor, kLength, Otherwise{"the pivot of `a`"}, "Where the joint is");
  KILN_KEY(Vec3, axis, Otherwise{"x"}, "The joint's x axis. Give it with `axis_y`");
  KILN_KEY(Vec3, axis_y, Otherwise{"y"}, "Its y axis, at right angles to `axis`");
  KILN_KEY(Axis, along_x, kAxisForms, Otherwise{"`locked`"}, "The slide along its x axis");
  KILN_KEY(Axis, along_y, kAxisForms, Otherwise{"`locked`"}, "The slide along its y axis");
  KILN_KEY(Axis, along_z, kAxisForms, Otherwise{"`locked`"}, "The slide along its z axis");
  KILN_KEY(Axis, about_x, kAxisForms, Otherwise{"`locked`"}, "The turn about its x axis");
  KILN_KEY(Axis, about_y, kAxisForms, Otherwise{"`locked`"}, "The turn about its y axis");
  KILN_KEY(Axis, about_z, kAxisForms, Otherwise{"`locked`"}, "The turn about its z axis");
};

struct GearJoint {
  KILN_OBJECT("Gear joint", "Ties the turns of two bodies, so it needs `b`.", "gear");
  AnyJoint common;
  KILN_KEY(double, ratio, kRequired, Range{-1e6, 1e6}, "The turns of `a` for each turn of `b`");
  KILN_KEY(Vec3, anchor_a, kLength, Otherwise{"that of its hinge, or its pivot"}, "A point on the axle of `a`");
  KILN_KEY(Vec3, anchor_b, kLength, Otherwise{"that of its hinge, or its pivot"}, "A point on the axle of `b`");
  KILN_KEY(Vec3, axis_a, Otherwise{"that of its hinge"}, "The axle of `a`");
  KILN_KEY(Vec3, axis_b, Otherwise{"that of its hinge"}, "The axle of `b`");
};

using Joint = std::variant<BallJoint, HingeJoint, SliderJoint, UniversalJoint, FixedJoint, DistanceJoint, RopeJoint,
                           ConeTwistJoint, SixAxisJoint, GearJoint>;

struct Spring {
  KILN_OBJECT("Spring", "A damped spring between two points, which are in the world at time 0.");
  Ends ends;
  TwoAnchors anchors;
  KILN_KEY(double, rest_length, kNonNegative, kLength, Otherwise{"as placed"}, "The length at which it is slack");
  KILN_KEY(double, stiffness, kRequired, kNonNegative, kNewtonsPerMetre, "How hard it pulls and pushes");
  KILN_KEY(double, damping, kNonNegative, Unit{"N s/m"}, Default{0}, "How hard it resists speed along its length");
};

}  // namespace kiln::spec
