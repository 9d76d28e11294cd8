#include "core/build/particles/emitter.h"

#include "core/geometry/mass_properties.h"
#include "core/geometry/shape_extent.h"

namespace kiln {
namespace {

// Points of a volume are found by trial within its parts' bounds.
constexpr double kLeastFilledShare = 1e-3;

void check_emitting_shape(const Shape& shape, ParticleSource source, const spec::Origin& place) {
  if (has_plane(shape)) place.fail("a plane has no end to emit from; use a thin box");
  if (source != ParticleSource::kVolume) return;
  double bounded = 0;
  for (const Part& part : shape.parts) {
    if (const Mesh* mesh = std::get_if<Mesh>(&part.primitive); mesh != nullptr && (!mesh->solid || mesh->animation))
      place.fail(R"(only a closed mesh that keeps its form has a volume to emit from; add "from": "surface")");
    const Vec3 size = bounds_of(Shape{{{part.primitive}}}).size();
    bounded += size.x * size.y * size.z;
  }
  if (mass_properties(shape).volume < kLeastFilledShare * bounded)
    place.fail(R"(this shape fills under a thousandth of its bounds; add "from": "surface")");
}

void set_emitting_shape(const spec::Emitter& given, ShapeTable& shapes, const SceneDescription& scene,
                        EmitterDescription& emitter) {
  if (given.shape.given()) {
    emitter.shape = shapes.find(*given.shape, {}).shape;
  } else if (emitter.carrier != kNone) {
    forbid("the carrier's own shape is where the carrier is; remove this", given.placement.position,
           given.placement.rotation);
    emitter.shape = scene.bodies[emitter.carrier].shape;
    emitter.pose = scene.bodies[emitter.carrier].pose;
  } else {
    given.from.fail(R"(there is nothing to emit from; give a "shape", or a body as "carried_by")");
  }
  check_emitting_shape(scene.shapes[emitter.shape], emitter.source,
                       given.shape.given() ? given.shape.origin() : given.carried_by.origin());
  emitter.spread = {};
}

// A preset's rate is for a system that asks for no burst, and its count is for events.
void set_schedule(const spec::Emitter& given, const BuildContext& context, EmitterDescription& emitter) {
  const bool at_events = is_event(emitter.source);
  emitter.rate = given.rate.value_or(given.count.given() || at_events ? 0 : emitter.rate);
  emitter.count = given.count.value_or(at_events ? static_cast<spec::Int>(emitter.count) : 0);
  emitter.start = context.seconds(given.interval.start, 0);
  emitter.end = context.seconds(given.interval.end);
  if (emitter.end <= emitter.start) given.interval.end.fail("an emitter must end after it starts");
}

}  // namespace

ParticleRange range_of(const spec::Field<spec::NumberOrPair>& given, const ParticleRange& fallback) {
  if (const double* only = given.as<double>()) return {*only, *only};
  if (!given.given()) return fallback;
  const auto [least, most] = *given.as<spec::Pair>();
  if (most < least) given.fail("the least must come first");
  return {least, most};
}

void set_emitter(const spec::Emitter& given, const SceneFiles::File& file, ShapeTable& shapes, BuildContext& context,
                 EmitterDescription& emitter) {
  const ParticleSource source = emitter.source =
      given.from.value_or(given.shape.given() ? ParticleSource::kVolume : emitter.source);
  const bool has_shape = source == ParticleSource::kVolume || source == ParticleSource::kSurface;
  if (!has_shape) forbid(R"(this is for "from": "volume" or "surface")", given.shape);
  if (source == ParticleSource::kImpacts) {
    emitter.least_speed = given.min_speed.value_or(1 / context.metres());
  } else {
    forbid(R"(this is for "from": "impacts")", given.min_speed);
  }
  if (is_event(source)) {
    forbid(R"(events say where and when particles are born; remove this, or "from")", given.placement.position,
           given.placement.rotation, given.carried_by, given.rate);
    if (given.bodies.given()) emitter.bodies = context.bodies_matching(given.bodies, file.prefix);
  } else {
    forbid(R"(this is for "from": "impacts" or "breaks"; to emit from a body, use "carried_by")", given.bodies);
  }
  if (source == ParticleSource::kLiquid) {
    forbid(R"(the liquid says where and when particles are born; remove this, or "from")", given.placement.position,
           given.placement.rotation, given.carried_by, given.count);
  }
  set_schedule(given, context, emitter);

  emitter.pose = file.pose * pose_of(given.placement);
  if (given.carried_by.given()) emitter.carrier = context.body(*given.carried_by, file.prefix);
  if (has_shape) set_emitting_shape(given, shapes, context.scene, emitter);
  emitter.spread = vec3_of(given.spread, emitter.spread);
  emitter.velocity = unrotate(emitter.pose.rotation, rotate(file.pose.rotation, *given.velocity));
  emitter.speed = range_of(given.speed, emitter.speed);
  emitter.inherited = *given.inherit_velocity;
  if (emitter.carrier != kNone) emitter.pose = inverse(context.scene.bodies[emitter.carrier].pose) * emitter.pose;
}

}  // namespace kiln
