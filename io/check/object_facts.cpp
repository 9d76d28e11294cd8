#include "io/check/object_facts.h"

#include "core/scene/particles.h"
#include "io/base/text.h"
#include "io/deformable/deformable_facts.h"

namespace kiln {
namespace {

ObjectFacts facts_of_deformable(const DeformableDescription& item, const SceneDescription& scene) {
  std::size_t pinned = 0;
  for (const Pin& pin : item.pins) pinned += pin.points.size();
  return {item.name,
          std::string(kind_word(item)),
          bounds_of(first_points(item)).size(),
          mass_of(item, scene),
          item.points.size(),
          pinned,
          counted(item.points.size(), "point") + " (" + std::to_string(pinned) + " pinned), " + elements_text(item)};
}

}  // namespace

std::vector<ObjectFacts> object_facts(const SceneDescription& scene) {
  std::vector<ObjectFacts> facts;
  for (const DeformableDescription& item : deformables_of(scene)) facts.push_back(facts_of_deformable(item, scene));
  if (scene.particles) {
    for (const ParticleSystemDescription& system : scene.particles->systems)
      facts.push_back({.name = system.name, .type = "particles"});
  }
  return facts;
}

}  // namespace kiln
