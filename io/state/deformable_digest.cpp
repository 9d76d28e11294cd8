#include "io/state/deformable_digest.h"

#include <utility>

#include "io/scene/scene_hasher.h"

namespace kiln {

std::string placing_digest(const DeformableDescription& item) {
  const std::string points = SceneHasher::hash(std::uint64_t{item.form.index()}, item.points, item.start_points);
  if (const auto* rope = std::get_if<Rope>(&item.form)) return SceneHasher::hash(points, rope->strand_starts);
  if (const auto* cloth = std::get_if<Cloth>(&item.form)) return SceneHasher::hash(points, cloth->triangles);
  if (const auto* solid = std::get_if<SoftSolid>(&item.form)) return SceneHasher::hash(points, solid->tetrahedra);
  return SceneHasher::hash(points, std::get<Shell>(item.form).triangles);
}

std::string substance_digest(const DeformableDescription& item, const SceneDescription& scene) {
  DeformableDescription bare = item;
  Material material = scene.materials[std::exchange(bare.material, 0)];
  material.name.clear();
  material.colour.reset();
  std::vector<std::string> holders;  // stand for the indices, which change when any body is added
  for (Pin& pin : bare.pins) {
    for_each_carrier(pin, [&](BodyId& body) { holders.push_back(scene.bodies[std::exchange(body, 0)].name); });
    if (auto* stitches = std::get_if<Stitches>(&pin.goals))
      holders.push_back(scene.deformables->items[std::exchange(stitches->item, 0)].name);
  }
  return SceneHasher::hash(bare, material, holders);
}

}  // namespace kiln
