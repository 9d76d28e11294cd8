#include "core/sim/siblings/makers.h"

namespace kiln {

std::vector<std::unique_ptr<Sibling>> make_siblings(const SceneDescription& scene, const StoredState& start) {
  std::vector<std::unique_ptr<Sibling>> siblings;
  if (scene.deformables) siblings.push_back(make_deformables(scene, start));
  if (scene.particles) siblings.push_back(make_particles(scene));
  if (scene.liquids) siblings.push_back(make_liquids(scene, start));
  return siblings;
}

}  // namespace kiln
