#include "io/mesh/usd/stage_joints.h"

#include "core/build/joints/freedom.h"

namespace kiln::usd {
namespace {

constexpr Range kZeroOrMore{0, kInfinity}, kFinite{-kLargestNumber, kLargestNumber}, kGain{0, kLargestNumber};

class JointReader {
 public:
  JointReader(PhysicsPrim& prim, double kilograms) : prim_(prim), kilograms_(kilograms) {}

  PhysicsFile::Joint read() {
    joint_.name = prim_.path();
    for (int end = 0; end < 2; ++end) {
      const std::string number = std::to_string(end);
      joint_.ends[end].frame = {prim_.vector("physics:localPos" + number).value_or(Vec3{}),
                                prim_.rotation("physics:localRot" + number)};
    }
    joint_.collide = prim_.flag("physics:collisionEnabled", false);
    joint_.break_force = prim_.number("physics:breakForce", kInfinity, kZeroOrMore) * kilograms_;
    joint_.break_torque = prim_.number("physics:breakTorque", kInfinity, kZeroOrMore) * kilograms_;

    const std::string type = prim_.type();
    if (type == "PhysicsFixedJoint") lock_all_but(false, -1);
    if (type == "PhysicsRevoluteJoint" || type == "PhysicsPrismaticJoint") one_axis(type == "PhysicsRevoluteJoint");
    if (type == "PhysicsSphericalJoint") spherical();
    if (type == "PhysicsDistanceJoint")
      distance(prim_.number("physics:minDistance", -1), prim_.number("physics:maxDistance", -1));
    if (type == "PhysicsJoint") six_axes();
    return std::move(joint_);
  }

 private:
  void lock_all_but(bool is_angular, int axis) {
    for (const bool each : {false, true}) {
      for (int k = 0; k < 3; ++k) {
        if (each != is_angular || k != axis) joint_.limits.push_back({each, {k}, 0, 0});
      }
    }
  }

  // A lower limit above the upper one locks the axis.
  void limit(bool is_angular, int axis, const std::string& low_name, const std::string& high_name) {
    const double unit = is_angular ? kRadiansInDegree : 1;
    const double low = prim_.number(low_name, -kInfinity) * unit, high = prim_.number(high_name, kInfinity) * unit;
    const bool is_locked = low > high || low == kInfinity || high == -kInfinity;
    joint_.limits.push_back({is_angular, {axis}, is_locked ? 0 : low, is_locked ? 0 : high});
  }

  // Angular gains are for each degree.
  void drive(bool is_angular, int axis, const std::string& instance) {
    if (!prim_.has("PhysicsDriveAPI:" + instance)) return;
    const std::string stem = "drive:" + instance + ":physics:";
    const bool is_per_mass = prim_.token(stem + "type", "force") == "acceleration";
    const double unit = is_angular ? kRadiansInDegree : 1, gain = (is_per_mass ? 1 : kilograms_) / unit;
    joint_.drives.push_back({is_angular, is_per_mass, axis, prim_.number(stem + "targetPosition", 0, kFinite) * unit,
                             prim_.number(stem + "targetVelocity", 0, kFinite) * unit,
                             prim_.number(stem + "stiffness", 0, kGain) * gain,
                             prim_.number(stem + "damping", 0, kGain) * gain,
                             prim_.number(stem + "maxForce", kInfinity, kZeroOrMore) * kilograms_});
  }

  void one_axis(bool is_angular) {
    const int axis = prim_.axis("physics:axis");
    lock_all_but(is_angular, axis);
    limit(is_angular, axis, "physics:lowerLimit", "physics:upperLimit");
    drive(is_angular, axis, is_angular ? "angular" : "linear");
  }

  // The first angle is toward the axis after its own, and so about the one after that. A negative one is no limit.
  void spherical() {
    joint_.limits.push_back({false, {0, 1, 2}, 0, 0});
    const int axis = prim_.axis("physics:axis");
    const auto angle = [&](const char* name) {
      const double degrees = prim_.number(name, -1);
      return degrees < 0 ? kPi : std::max(degrees, kNarrowestCone) * kRadiansInDegree;
    };
    joint_.limits.push_back({.is_angular = true,
                             .axes = {(axis + 2) % 3, (axis + 1) % 3},
                             .high = angle("physics:coneAngle0Limit"),
                             .second_high = angle("physics:coneAngle1Limit")});
  }

  void distance(double least, double most) {
    joint_.limits.push_back({false, {0, 1, 2}, least, most < 0 ? kInfinity : most});
  }

  void six_axes() {
    for (const bool is_angular : {false, true}) {
      for (int axis = 0; axis < 3; ++axis) {
        const std::string instance = (is_angular ? "rot" : "trans") + std::string(1, static_cast<char>('X' + axis));
        if (prim_.has("PhysicsLimitAPI:" + instance))
          limit(is_angular, axis, "limit:" + instance + ":physics:low", "limit:" + instance + ":physics:high");
        drive(is_angular, axis, instance);
      }
    }
    if (prim_.has("PhysicsLimitAPI:distance"))
      distance(prim_.number("limit:distance:physics:low", -1), prim_.number("limit:distance:physics:high", -1));
  }

  static constexpr double kNarrowestCone = 0.01;  // degrees, as for a scene's own joints

  PhysicsPrim& prim_;
  double kilograms_;
  PhysicsFile::Joint joint_;
};

}  // namespace

bool is_joint(const PhysicsPrim& prim) {
  static const std::set<std::string> kTypes{"PhysicsJoint",          "PhysicsFixedJoint",     "PhysicsRevoluteJoint",
                                            "PhysicsPrismaticJoint", "PhysicsSphericalJoint", "PhysicsDistanceJoint"};
  return kTypes.contains(prim.type());
}

PhysicsFile::Joint joint_in(PhysicsPrim& prim, double kilograms) { return JointReader(prim, kilograms).read(); }

}  // namespace kiln::usd
