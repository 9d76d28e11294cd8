#include "core/build/stages.h"
#include "core/geometry/shape_extent.h"

namespace kiln {
namespace {

void check_is_free(const spec::Target& given, const Target& target, const BodyDescription& body) {
  const std::string name = in_quotes(body.name);
  if (!is_ever_dynamic(body)) given.body.fail(name + " is not dynamic; to put it somewhere, give it keyframes");
  const double start = std::max(body.appear_time, body.type == BodyType::kDynamic ? 0 : body.release_time);
  if (target.time <= start)
    given.time.fail(name + " moves freely only after " + number_text(start) + " s; give a later time");
  if (target.time >= body.vanish_time)
    given.time.fail(name + " vanishes at " + number_text(body.vanish_time) + " s; give an earlier time");
}

Target target_of(const spec::Target& given, BuildContext& context) {
  constexpr double kUsualShare = 0.02;
  const SceneDescription& scene = context.scene;
  const auto& [position, rotation] = given.placement;
  Target target{context.body(*given.body), context.seconds(given.time), position.if_given()};
  const BodyDescription& body = scene.bodies[target.body];
  check_is_free(given, target, body);
  spec::forbid_together(rotation, given.top);
  if (!position.given()) spec::forbid("this needs a position", given.within, given.any_height);
  if (!rotation.given() && !given.top.given()) {
    if (!position.given()) given.origin.fail("give a position, a rotation or top");
    spec::forbid("this needs a rotation or top", given.within_degrees);
  }
  if (rotation.given()) target.rotation = pose_of(given.placement).rotation;
  if (given.top.given()) target.top = direction_of(given.top);
  target.up = scene.up == UpAxis::kY ? kUnitY : kUnitZ;
  target.within = given.within.value_or(kUsualShare * max_component(bounds_of(scene.shapes[body.shape]).size()));
  target.within_angle = *given.within_degrees * kPi / 180;
  target.any_height = *given.any_height;
  target.leeway = *given.leeway;
  const double end = scene.timing.pre_roll + scene.timing.duration * scene.timing.time_scale;
  if (target.time > end * (1 + 1e-9))
    context.warn(given.time.origin(), "this is after the shot ends, at " + rounded_text(end, 6) + " s");
  return target;
}

}  // namespace

void build_direction(const spec::Scene& given, BuildContext& context) {
  for (const spec::Target& target : *given.targets) context.targets.push_back(target_of(target, context));
  for (const spec::Replay& replay : *given.replay) {
    context.replays.push_back(
        {(*replay.cache).resolved, replay.origin.where(), std::nullopt, context.seconds(replay.until, kInfinity)});
    if (replay.bodies.given()) context.replays.back().bodies = context.bodies_matching(replay.bodies);
  }
}

}  // namespace kiln
