#include "io/check/falling_floor.h"

#include "core/build/deformables/facts.h"
#include "core/build/shapes.h"
#include "core/geometry/shape_extent.h"
#include "core/subsystem/obstacle.h"
#include "core/text/text.h"

namespace kiln {
namespace {

constexpr double kFloorOverProp = 4;  // in footprint

// These take boxes in a frame whose y is against gravity.
double footprint_of(const Aabb& box) { return box.size().x * box.size().z; }

bool are_in_line(const Aabb& a, const Aabb& b) {
  return a.low.x < b.high.x && b.low.x < a.high.x && a.low.z < b.high.z && b.low.z < a.high.z;
}

bool is_tied_or_driven(BodyId body, const SceneDescription& scene) {
  const auto ties = [&](const auto& tie) { return tie.a == body || tie.b == body; };
  const auto may_hold = [&](const ForceDescription& force) {
    return !is_impulsive(force) && !std::holds_alternative<Drag>(force.effect) &&
           (!force.bodies || std::ranges::binary_search(*force.bodies, body));
  };
  bool is_pinned = false;
  for (const DeformableDescription& item : deformables_of(scene)) {
    for (const Pin& pin : item.pins) for_each_carrier(pin, [&](BodyId carrier) { is_pinned |= carrier == body; });
  }
  return is_pinned || std::ranges::any_of(scene.joints, ties) || std::ranges::any_of(scene.springs, ties) ||
         std::ranges::any_of(scene.forces, may_hold);
}

}  // namespace

std::optional<Warning> find_falling_floor(const SceneDescription& scene) {
  if (scene.gravity == Vec3{}) return std::nullopt;
  const Quat upright = rotation_between(normalized(scene.gravity), -kUnitY);
  std::vector<std::optional<Aabb>> of_shape(scene.shapes.size());
  std::vector<Aabb> boxes;
  BodyId floor = kNone;
  for (const BodyDescription& body : scene.bodies) {
    if (is_tangible(body) && has_plane(scene.shapes[body.shape])) return std::nullopt;
    std::optional<Aabb>& own = of_shape[body.shape];
    if (!own) own = bounds_of(scene.shapes[body.shape]);
    boxes.push_back(transformed(*own, to_matrix(upright * body.pose.rotation), rotate(upright, body.pose.position)));
    const bool is_loose = body.type == BodyType::kDynamic && body.velocity == Vec3{} && body.appear_time <= 0;
    if (is_loose && (floor == kNone || footprint_of(boxes.back()) > footprint_of(boxes[floor])))
      floor = boxes.size() - 1;
  }
  if (floor == kNone || is_tied_or_driven(floor, scene)) return std::nullopt;

  const Aabb& own = boxes[floor];
  const auto is_borne = [&](const Aabb& box) { return box.centre().y > own.low.y; };
  bool bears = scene.liquids || scene.particles;
  for (BodyId id = 0; id < boxes.size(); ++id) {
    if (id == floor || !are_in_line(own, boxes[id]) || !groups_meet(scene.bodies[floor], scene.bodies[id])) continue;
    if (scene.bodies[id].type != BodyType::kDynamic && boxes[id].low.y < own.centre().y) return std::nullopt;
    bears = bears || (is_borne(boxes[id]) && kFloorOverProp * footprint_of(boxes[id]) <= footprint_of(own));
  }
  for (const DeformableDescription& item : deformables_of(scene)) {
    const Aabb box = transformed(bounds_of(item.points), to_matrix(upright), {});
    if (!are_in_line(own, box)) continue;
    if (!is_borne(box) && !item.pins.empty()) return std::nullopt;  // a net
    bears = bears || is_borne(box);
  }
  // A lone body that falls among sparks is no floor, so there it must also be flat.
  const bool is_flat = kFloorOverProp * own.size().y < std::min(own.size().x, own.size().z);
  if (!bears || ((scene.liquids || scene.particles) && !is_flat)) return std::nullopt;
  return Warning{
      "falling_floor",
      in_quotes(scene.bodies[floor].name) +
          R"( is dynamic and nothing holds it up, so it falls with all that is on it; give it "type": "static")",
      static_cast<double>(scene.timing.start_frame), floor};
}

}  // namespace kiln
