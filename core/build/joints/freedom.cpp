#include "core/build/joints/freedom.h"

namespace kiln {
namespace {

double coordinate_of(double given, const FreedomKind& kind) { return given * (kind.is_turn ? kRadiansInDegree : 1); }

// N/m and N s/m hold no length. N m/rad and N m s/rad hold its square.
void set_spring(const spec::JointSpring& given, const FreedomKind& kind, const BuildContext& context,
                Freedom& freedom) {
  if (!given.stiffness.given() && !given.damping.given())
    given.origin.fail("a spring needs stiffness, damping or both");
  const double unit = kind.is_turn ? context.from_si(2) : 1;
  freedom.stiffness = *given.stiffness * unit;
  freedom.damping = *given.damping * unit;
  if (given.rest.given()) freedom.rest = coordinate_of(*given.rest, kind);
}

double goal_of(const spec::MotorGoal& given, const FreedomKind& kind, bool has_target) {
  forbid_together(given.speed, given.target);
  return has_target ? coordinate_of(*given.target, kind) : *given.speed;
}

MotorDescription motor_of(const spec::Motor& given, const FreedomKind& kind, const BuildContext& context) {
  const spec::Field<double>& limit = kind.is_turn ? given.max_torque : given.max_force;
  forbid(std::string("this motor ") + (kind.is_turn ? "turns" : "slides") + "; use " + limit.name(),
         kind.is_turn ? given.max_force : given.max_torque);
  forbid_together(given.keys, given.goal.speed, given.goal.target);
  MotorDescription motor{.eased = *given.interpolation == spec::MotorInterpolation::kEased,
                         .force_limit = context.converted(limit)};
  if (!given.keys.given()) {
    if (!given.goal.speed.given() && !given.goal.target.given())
      given.origin.fail("a motor needs a speed, a target or keys");
    motor.has_target = given.goal.target.given();
    motor.keys = {{0, goal_of(given.goal, kind, motor.has_target)}};
  }
  for (const spec::MotorKeyframe& key : *given.keys) {
    if (motor.keys.empty()) motor.has_target = !key.goal.speed.given();
    if ((motor.has_target ? key.goal.speed : key.goal.target).given())
      key.origin.fail("a motor's keys are all speeds or all targets");
    if (!motor.keys.empty()) check_rises(key.time, motor.keys.back().time, context.scene.timing);
    motor.keys.push_back({context.seconds(key.time), goal_of(key.goal, kind, motor.has_target)});
  }

  const MotorKey& first = motor.keys.front();
  const bool starts_away = first.time >= 0 && std::abs(first.value - kind.placed) > 1e-3 * kind.placed;
  if (motor.has_target && starts_away && motor.force_limit == kInfinity) {
    given.origin.fail("this motor would jump to its first target in no time; give it " + limit.name() +
                      ", or keys that start from " + number_text(kind.placed));
  }
  return motor;
}

spec::Pair limits_of(const spec::Field<spec::Limits>& given) {
  if (const spec::Pair* both = given.as<spec::Pair>()) return *both;
  const auto* open = given.as<spec::OpenLimits>();
  if (open == nullptr) return {-kInfinity, kInfinity};
  return {open->min.value_or(-kInfinity), open->max.value_or(kInfinity)};
}

}  // namespace

Freedom limited_to(const spec::Pair& limits, const FreedomKind& kind, const spec::Origin& place) {
  Freedom freedom{coordinate_of(limits[0], kind), coordinate_of(limits[1], kind)};
  if (freedom.low > freedom.high) place.fail("the lower limit must come first");
  const double rounding = 1e-3 * kind.placed;
  if (kind.placed < freedom.low - rounding || kind.placed > freedom.high + rounding) {
    place.fail("the limits must include " + number_text(kind.placed) +
               ", which is where the joint is with its bodies as placed; widen them, or move the bodies");
  }
  return freedom;
}

Freedom freedom_of(const spec::FreedomSettings& given, const FreedomKind& kind, BuildContext& context) {
  Freedom freedom = limited_to(limits_of(given.limits), kind, given.limits.origin());
  freedom.rest = kind.placed;
  freedom.friction = *given.resistance.friction * context.from_si(kind.is_turn ? 2 : 1);
  if (given.resistance.spring.given()) set_spring(*given.resistance.spring, kind, context, freedom);
  if (given.motor.given()) freedom.motor = motor_of(*given.motor, kind, context);
  if (freedom.is_locked() && freedom.motor)
    context.warn(given.motor.origin(), "equal limits lock the joint, so this motor does nothing");
  return freedom;
}

Freedom freedom_of(spec::AxisState state) {
  return state == spec::AxisState::kLocked ? Freedom{.low = 0, .high = 0} : Freedom{};
}

bool has_any_key(const spec::FreedomSettings& given) {
  bool any = false;
  for_each_field(given, [&](const spec::AnyField& field) { any |= field.given(); });
  return any;
}

}  // namespace kiln
