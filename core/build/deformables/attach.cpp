// The goals of pins on bodies that deform, and on bones.
#include "core/build/bodies/released_skin.h"
#include "core/build/deformables/facts.h"
#include "core/build/deformables/pin_target.h"
#include "core/geometry/shape_extent.h"
#include "core/mesh/nearest_place.h"

#include "core/rigid/keyframes.h"
#include "core/scene/pin_goals.h"

namespace kiln {
namespace {

// How the weights take a point from the figure's reference pose to that of a time.
class Skinning {
 public:
  Skinning(const Figure& figure, std::optional<double> time) : figure_(figure), time_(time) {}

  Affine blend(const SkinWeights& weights) {
    Affine sum{{}, {}};
    for (const auto& [node, weight] : weights) {
      const auto [entry, is_new] = moves_.try_emplace(node);
      if (is_new) entry->second = to_affine(figure_.pose_of(node, time_) * Pose{-figure_.references[node].offset});
      sum = {sum.linear + entry->second.linear * weight, sum.offset + entry->second.offset * weight};
    }
    return sum;
  }

  // Bones that are turned far against each other flatten what lies between them. The heaviest alone then takes over.
  Vec3 undo(const Vec3& point, SkinWeights& weights) {
    constexpr double kFlattened = 0.05;  // of its volume
    if (determinant(blend(weights).linear) < kFlattened) weights = {{weights[0].first, 1}};
    return inverse(blend(weights)) * point;
  }

 private:
  const Figure& figure_;
  std::optional<double> time_;
  std::map<std::uint32_t, Affine> moves_;  // by node
};

// A bone's keys leave out the motion of the body that carries it.
BoneGoals::Bone carried_bone(const Figure& figure, std::uint32_t node, std::span<const double> times,
                             const SceneDescription& scene) {
  BoneGoals::Bone bone{find_body(scene, figure.carriers[node])};
  const BodyDescription& body = scene.bodies[bone.body];
  const auto add_key = [&](double time) {
    const Pose carried =
        keyed_motion(body, {}, 0, Side::kAfter).pose * inverse(keyed_motion(body, {}, time, Side::kAfter).pose);
    bone.keys.push_back({time, carried * figure.pose_of(node, time)});
  };
  const double end = body.type == BodyType::kDynamic ? 0 : body.release_time;
  for (const double time : times) {
    if (time < end) add_key(time);
  }
  if (end <= times.back() || bone.keys.empty()) add_key(end);
  const double size = length(bounds_of(scene.shapes[body.shape]).size());
  const auto stays = [&](const Key& key) {
    return length(key.pose.position - bone.keys[0].pose.position) <= 1e-9 * size &&
           angle_between(key.pose.rotation, bone.keys[0].pose.rotation) <= 1e-9;
  };
  if (std::ranges::all_of(bone.keys, stays)) bone.keys.resize(1);
  return bone;
}

// The points are in the figure's reference pose.
void skin_to(const Figure& figure, std::span<const Vec3> points, std::span<const SkinWeights> weights,
             const Draft& draft, Pin& pin) {
  const std::vector<double> times = draft.origin.blame([&] { return figure.times(); });
  BoneGoals goals;
  std::map<std::uint32_t, std::uint32_t> numbers;  // by node
  std::vector<double> loads;                       // by number
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::vector<BoneGoals::Share>& shares = goals.shares.emplace_back();
    for (const auto& [node, weight] : weights[i]) {
      const auto [number, is_new] = numbers.try_emplace(node, goals.bones.size());
      if (is_new) goals.bones.push_back(carried_bone(figure, node, times, draft.context.scene));
      loads.resize(goals.bones.size());
      loads[number->second] += weight;
      shares.push_back({number->second, weight, points[i] - figure.references[node].offset});
    }
  }
  pin.body = goals.bones[std::ranges::max_element(loads) - loads.begin()].body;
  pin.goals = std::move(goals);
}

void attach_to_surface(const Pin& pin, std::span<const Vec3> points, Draft& draft) {
  const BodyDescription& body = draft.context.scene.bodies[pin.body];
  const Pose pose = keyed_motion(body, {}, 0, Side::kAfter).pose;
  const std::vector<Part>& parts = draft.context.scene.shapes[body.shape].parts;
  std::vector<std::pair<const Part*, NearestPlace>> places(points.size());
  for (const Part& part : parts) {
    if (std::holds_alternative<Plane>(part.primitive)) continue;
    const TriangleMesh mesh = surface_at_start(part.primitive);
    const SurfaceIndex index(mesh);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const NearestPlace place = nearest_place(mesh, index, to_local(pose * part.pose, points[i]));
      if (place.distance < places[i].second.distance) places[i] = {&part, place};
    }
  }
  for (const Part& part : parts) {
    Pin own = part_of(pin, [&](std::size_t i) { return places[i].first == &part; });
    if (own.points.empty()) continue;
    if (const auto* mesh = std::get_if<Mesh>(&part.primitive); mesh != nullptr && mesh->animation) {
      SurfaceGoals goals{mesh->animation, pose * part.pose};
      for (std::size_t i = 0; i < points.size(); ++i) {
        if (places[i].first != &part) continue;
        const NearestPlace& place = places[i].second;
        const Triangle& triangle = mesh->mesh->triangles[place.triangle];
        const Mat3 corners = corners_at(*mesh->animation, triangle, 0);
        const Vec3 offset = to_local(goals.pose, points[i]) - corners * place.weights;
        goals.places.push_back({triangle, place.weights, transposed_times(triangle_axes(corners), offset)});
      }
      own.goals = std::move(goals);
    }
    draft.item.pins.push_back(std::move(own));
  }
}

// A bone that the figure lacks counts as the nearest above it that the figure has.
std::vector<SkinWeights> matched_by_name(std::vector<SkinWeights> weights, const Figure& own, const Figure& figure,
                                         const Draft& draft) {
  std::map<std::uint32_t, std::uint32_t> matched;
  const std::vector<MeshFile::Node>& nodes = own.file().nodes;
  for (SkinWeights& point : weights) {
    for (auto& share : point) {
      std::uint32_t& found = matched.try_emplace(share.first, kNone).first->second;
      for (std::uint32_t node = share.first; found == kNone && node != kNone; node = nodes[node].parent)
        found = figure.find_bone(nodes[node].name);
      if (found == kNone) {
        draft.origin.fail(draft.quoted_name() + " has a skin of its own, but " + in_quotes(figure.names[0]) + " " +
                          no_such_bone(nodes[share.first].name, figure.bone_names()));
      }
      share.first = found;
    }
    point = tidied(std::move(point));
  }
  return weights;
}

}  // namespace

Pin part_of(const Pin& pin, const std::function<bool(std::size_t)>& is_chosen) {
  Pin part = pin;
  part.points.clear();
  part.slack.clear();
  for (std::size_t i = 0; i < pin.points.size(); ++i) {
    if (!is_chosen(i)) continue;
    part.points.push_back(pin.points[i]);
    if (!pin.slack.empty()) part.slack.push_back(pin.slack[i]);
  }
  return part;
}

Garment put_on(const Figure& figure, const std::optional<Figure>& own, Draft& draft) {
  Garment garment{&figure, first_points(draft.item)};
  if (own) {
    garment.weights = matched_by_name(own->surface({}).weights_near(draft.item.points), *own, figure, draft);
    const spec::Placement& placement = draft.common.placement;
    if (!placement.position.given() && !placement.rotation.given()) {
      for (Vec3& point : garment.points) point = to_parent(figure.placement(0), to_local(draft.pose, point));
    }
  } else {
    garment.weights = figure.surface({}).weights_near(garment.points);
  }
  Skinning at_rest(figure, {}), at_start(figure, 0);
  draft.item.start_points.clear();
  for (std::size_t i = 0; i < garment.points.size(); ++i) {
    garment.points[i] = at_rest.undo(garment.points[i], garment.weights[i]);
    draft.item.start_points.push_back(at_start.blend(garment.weights[i]) * garment.points[i]);
  }
  return garment;
}

void attach(Pin pin, const PinTarget& target, const Garment& garment, Draft& draft) {
  const SceneDescription& scene = draft.context.scene;
  const bool is_worn = target.has_skin() && target.figure == garment.figure;
  std::vector<Vec3> points;
  std::vector<SkinWeights> weights;
  for (const std::uint32_t point : pin.points) {
    points.push_back((is_worn ? garment.points : first_points(draft.item))[point]);
    if (is_worn) weights.push_back(garment.weights[point]);
  }
  pin.body = target.body;
  if (target.item != kNone) {
    pin.goals = Stitches{target.item};
  } else if (is_worn) {
    skin_to(*target.figure, points, weights, draft, pin);
  } else if (target.bone != kNone || (target.figure != nullptr && target.figure->is_ragdoll)) {
    weights = target.bone != kNone ? std::vector(points.size(), SkinWeights{{target.bone, 1}})
                                   : target.figure->surface(0).weights_near(points);
    Skinning at_start(*target.figure, 0);
    for (std::size_t i = 0; i < points.size(); ++i) points[i] = at_start.undo(points[i], weights[i]);
    skin_to(*target.figure, points, weights, draft, pin);
  } else if (pin.body != kNone && has_animation(scene.shapes[scene.bodies[pin.body].shape])) {
    return attach_to_surface(pin, points, draft);
  }
  draft.item.pins.push_back(std::move(pin));
}

}  // namespace kiln
