#include "core/build/bodies/released_skin.h"
#include "core/build/deformables/facts.h"
#include "core/mesh/surface_index.h"
#include "core/mesh/topology.h"
#include "core/text/text.h"
#include "io/check/advice.h"

namespace kiln {
namespace {

// Of a deformable's size. A pinned point is at a surface within the first, and far from it beyond the second.
constexpr double kAtSurface = 0.05, kFarFromSurface = 0.25;

// The pinned point that is nearest to the mesh, and its distance.
std::pair<double, std::uint32_t> nearest_pinned(const DeformableDescription& item, const Pin& pin,
                                                const TriangleMesh& mesh) {
  const SurfaceIndex index(mesh);
  std::pair nearest(kInfinity, kNone);
  for (const std::uint32_t point : pin.points)
    nearest = std::min(nearest, std::pair(index.distance(first_points(item)[point], nearest.first), point));
  return nearest;
}

bool is_animated(const BodyDescription& body, const SceneDescription& scene) {
  return has_animation(scene.shapes[body.shape]) || std::ranges::any_of(body.keys, [&](const Key& key) {
           return key.pose.position != body.keys[0].pose.position;
         });
}

void find_left_behind(const DeformableDescription& item, const Pin& pin, double size, const SceneDescription& scene,
                      std::vector<Advice>& advice) {
  std::pair nearest(kAtSurface * size, kNone);
  const Aabb reach = grown(bounds_of(first_points(item)), nearest.first);
  for (BodyId id = 0; id < scene.bodies.size(); ++id) {
    const BodyDescription& body = scene.bodies[id];
    if (body.appear_time > 0 || !is_animated(body, scene)) continue;
    const TriangleMesh mesh = surface_at_start(body, scene);
    if (overlaps(bounds_of(mesh.vertices), reach))
      nearest = std::min(nearest, std::pair(nearest_pinned(item, pin, mesh).first, id));
  }
  if (nearest.second == kNone) return;
  const std::string name = in_quotes(scene.bodies[nearest.second].name);
  advice.push_back({"pin_left_behind",
                    in_quotes(item.name) + " is pinned to the world right beside " + name +
                        ", which will move away without it; to carry it along, give the pin \"body\": " + name,
                    kNone, nearest.second, item.name});
}

void find_far_from_skin(const DeformableDescription& item, const Pin& pin, double size, const SceneDescription& scene,
                        std::vector<Advice>& advice) {
  std::vector<BodyId> bodies;
  for_each_carrier(pin, [&](BodyId body) {
    if (std::ranges::count(bodies, body) == 0) bodies.push_back(body);
  });
  TriangleMesh mesh;
  for (const BodyId body : bodies) append(mesh, surface_at_start(scene.bodies[body], scene));
  const auto [distance, point] = nearest_pinned(item, pin, mesh);
  if (distance <= kFarFromSurface * size || SurfaceIndex(mesh).encloses(first_points(item)[point])) return;
  advice.push_back({"pin_far_away",
                    in_quotes(item.name) + " is pinned to " + in_quotes(scene.bodies[pin.body].name) + " but starts " +
                        rounded_text(distance) + " from it, and will be swung about at that distance; move it onto " +
                        "the character, and check that both have the same position, scale and units",
                    kNone, pin.body, item.name});
}

void find_long_stitches(const DeformableDescription& item, const Pin& pin, const DeformableDescription& other,
                        std::vector<Advice>& advice) {
  const double size = std::min(length(bounds_of(item.points).size()), length(bounds_of(other.points).size()));
  const double shortest = std::ranges::min(pin.slack);
  if (shortest <= kFarFromSurface * size) return;
  advice.push_back({"pin_far_away",
                    in_quotes(item.name) + " is pinned to " + in_quotes(other.name) + " by threads at least " +
                        rounded_text(shortest) + " long, as far as they start apart; move them together",
                    kNone, kNone, item.name});
}

}  // namespace

void advise_on_pins(const DeformableDescription& item, const SceneDescription& scene, std::vector<Advice>& advice) {
  const double size = length(bounds_of(item.points).size());
  const std::size_t before = advice.size();
  for (const Pin& pin : item.pins) {
    if (const auto* stitches = std::get_if<Stitches>(&pin.goals)) {
      find_long_stitches(item, pin, scene.deformables->items[stitches->item], advice);
    } else if (pin.goals.index() > 0) {
      find_far_from_skin(item, pin, size, scene, advice);
    } else if (pin.body == kNone && pin.keys.empty()) {
      find_left_behind(item, pin, size, scene, advice);
    }
    if (advice.size() > before) return;  // once is enough
  }
}

}  // namespace kiln
