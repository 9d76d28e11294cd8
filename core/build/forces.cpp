#include <algorithm>

#include <utility>
#include "core/build/stages.h"
#include "core/math/elementary.h"

namespace kiln {
namespace {

// A strength is given either in N or N s, or for each kilogram and so in the scene's own unit.
template <class T>
struct Strength {
  T value;
  bool per_mass = false;
  double scale = 1;  // by which it was converted
};

template <class T>
Strength<T> strength_of(const spec::Field<T>& absolute, const spec::Field<T>& per_mass, const BuildContext& context) {
  forbid_together(absolute, per_mass);
  if (per_mass.given()) return {*per_mass, true};
  if (absolute.given()) return {context.converted(absolute), false, context.from_si(1)};
  absolute.fail("this force has no strength; give it the key " + in_quotes(absolute.name()) + " or " +
                in_quotes(per_mass.name()));
}

Falloff falloff_of(const spec::RadialField& given, int usual_power, const BuildContext& context) {
  return {given.radius.value_or(context.from_si(1)), static_cast<int>(given.falloff.value_or(usual_power))};
}

Wave wave_of(const spec::Wave& given, const SceneDescription& scene) {
  Wave wave{.amplitude = *given.height / 2,
            .length = *given.length,
            .direction = direction_of(given.direction, kUnitX),
            .phase = *given.phase_degrees / 360};
  if (dot(wave.direction, up_vector(scene.up)) != 0)
    given.direction.fail("a wave runs level; set its upward part to 0");
  const double gravity = length(scene.gravity);
  const bool on_deep_water = gravity > 0 && !given.period.given();
  wave.period = on_deep_water ? std::sqrt(2 * kPi * wave.length / gravity) : *given.period;
  return wave;
}

// There is an `effect_of` for each type of spec::Force. `force` has its region, bodies and times by then.

Effect effect_of(const spec::UniformForce& given, ForceDescription& /*force*/, BuildContext& context) {
  const Strength strength = strength_of(given.strength.force, given.strength.acceleration, context);
  return Push{.force = strength.value, .per_mass = strength.per_mass};
}

Effect effect_of(const spec::PointForce& given, ForceDescription& /*force*/, BuildContext& context) {
  const Strength strength = strength_of(given.strength.force, given.strength.acceleration, context);
  return Push{.force = strength.value,
              .point = given.point.if_given(),
              .per_mass = strength.per_mass,
              .turns_with_body = *given.turns_with_body};
}

Effect effect_of(const spec::TorqueForce& given, ForceDescription& /*force*/, BuildContext& context) {
  return Push{.torque = context.converted(given.torque), .turns_with_body = *given.turns_with_body};
}

Effect effect_of(const spec::ImpulseForce& given, ForceDescription& /*force*/, BuildContext& context) {
  const bool only_turns = given.angular_impulse.given() && !given.impulse.given();
  return Impulse{only_turns ? Vec3{} : context.converted(given.impulse), context.converted(given.angular_impulse),
                 given.point.if_given()};
}

Effect effect_of(const spec::DragForce& given, ForceDescription& /*force*/, BuildContext& context) {
  Drag drag{*given.linear, context.converted(given.quadratic), *given.wind};
  if (const spec::Field<spec::Gusts>& gusts = given.gusts; gusts.given())
    drag.gusts = {*gusts->speed, *gusts->period, *gusts->size, context.seed + *gusts->seed};
  const bool is_only_for_bodies = !context.scene.deformables && !context.scene.particles;
  if (drag.linear == 0 && drag.quadratic == 0 && is_only_for_bodies)
    context.warn(given.origin, "this drag does nothing until linear or quadratic is above 0");
  return drag;
}

Effect effect_of(const spec::AttractorForce& given, ForceDescription& /*force*/, BuildContext& context) {
  const Strength strength = strength_of(given.field.force, given.field.acceleration, context);
  const BodyId carrier = given.carried_by.given() ? context.body(*given.carried_by) : kNone;
  if (carrier != kNone && is_ever_dynamic(context.scene.bodies[carrier]))
    given.carried_by.fail("only a body that never turns dynamic can carry an attractor; make it kinematic, with keys");
  return Attractor{*given.field.position, carrier, strength.value, strength.per_mass,
                   falloff_of(given.field, 2, context)};
}

Effect effect_of(const spec::VortexForce& given, ForceDescription& /*force*/, BuildContext& context) {
  const Strength strength = strength_of(given.field.force, given.field.acceleration, context);
  return Vortex{.position = *given.field.position,
                .axis = direction_of(given.axis, up_vector(context.scene.up)),
                .swirl = strength.value,
                .pull = *given.pull * strength.scale,
                .lift = *given.lift * strength.scale,
                .per_mass = strength.per_mass,
                .falloff = falloff_of(given.field, 1, context)};
}

Effect effect_of(const spec::ExplosionForce& given, ForceDescription& /*force*/, BuildContext& context) {
  const Strength strength = strength_of(given.impulse, given.speed, context);
  return Explosion{*given.position, *given.radius, strength.value, strength.per_mass};
}

void warn_of_soups(const spec::Origin& place, const ForceDescription& water, BuildContext& context) {
  const auto is_soup = [](const Part& part) {
    const auto* mesh = std::get_if<Mesh>(&part.primitive);
    return mesh != nullptr && !mesh->solid;
  };
  for (BodyId id = 0; id < context.scene.bodies.size(); ++id) {
    const BodyDescription& body = context.scene.bodies[id];
    if (!is_ever_dynamic(body) || (water.bodies && !std::ranges::binary_search(*water.bodies, id))) continue;
    if (std::ranges::none_of(context.scene.shapes[body.shape].parts, is_soup)) continue;
    context.warn(place,
                 in_quotes(body.name) + R"( is a soup, which water passes through; use "as": "hull" to float it)");
  }
}

// A box of water is full to the brim unless it has a level, and has no lid: a light body floats with its centre of
// mass over the surface.
Effect effect_of(const spec::WaterForce& given, ForceDescription& force, BuildContext& context) {
  const double top = std::exchange(force.region.box.high[largest_axis(up_vector(context.scene.up))], kInfinity);
  Water water{.level = given.level.value_or(top < kInfinity ? top : 0),
              .density = context.converted(given.density),
              .damping = *given.damping,
              .drag_coefficient = *given.drag_coefficient,
              .current = *given.current};
  for (const spec::Wave& wave : *given.waves) water.waves.push_back(wave_of(wave, context.scene));
  warn_of_soups(given.origin, force, context);
  return water;
}

void set_subjects(const spec::Field<spec::Names>& names, BuildContext& context, ForceDescription& force) {
  if (names->empty()) names.fail("this list chooses no body; leave the key out to choose them all");
  std::vector<BodyId>& chosen = force.bodies.emplace();
  for (const spec::Name& name : *names) {
    const auto is_named = [&](const std::string& own) { return own == name.text || matches(name.text, own); };
    std::ranges::copy_if(context.objects, std::back_inserter(force.objects), is_named);
    if (std::ranges::any_of(context.objects, is_named) &&
        std::ranges::none_of(context.scene.bodies, is_named, &BodyDescription::name))
      continue;
    std::vector<BodyId> ids = context.bodies_matching(name);
    std::erase_if(ids, [&](BodyId id) { return !is_ever_dynamic(context.scene.bodies[id]); });
    if (ids.empty())
      context.warn(name.origin, in_quotes(name.text) + " is never dynamic, so this force cannot move it");
    chosen.insert(chosen.end(), ids.begin(), ids.end());
  }
  sort_without_repeats(chosen);
}

template <class Given>
ForceDescription force_of(const Given& given, BuildContext& context) {
  ForceDescription force{.region = region_of(given.scope.region)};
  if (given.scope.bodies.given()) set_subjects(given.scope.bodies, context, force);
  if constexpr (requires { given.time; }) {
    force.start = context.seconds(given.time);
  } else {
    force.start = context.seconds(given.interval.start, -kInfinity);
    force.end = context.seconds(given.interval.end);
    if (force.end <= std::max(force.start, 0.0)) given.interval.end.fail("a force must end after it starts");
  }
  force.effect = effect_of(given, force, context);
  return force;
}

}  // namespace

void build_forces(const SceneFiles& files, BuildContext& context) {
  for (const SceneFiles::File& file : files.all()) {
    if (!file.prefix.empty() || file.pose != Pose{}) {
      forbid("forces cannot be included under a name, a position or a rotation; move them to the main scene",
             file.scene->forces);
    }
    for (const spec::Force& given : *file.scene->forces)
      context.scene.forces.push_back(std::visit([&](const auto& kind) { return force_of(kind, context); }, given));
  }
}

}  // namespace kiln
