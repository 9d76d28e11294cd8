#include "core/sim/siblings/liquid_sibling.h"

#include "core/liquid/surface.h"
#include "core/sim/field_lists.h"
#include "core/sim/siblings/liquid_fill.h"
#include "core/sim/siblings/makers.h"

namespace kiln {
namespace {

struct LiquidFieldLists : CommonFields {
  using CommonFields::fields;

  KILN_SAVE_ALL(liquid::Particle, position, velocity, id, pressure, liquid)
  KILN_SAVE_ALL(liquid::SeenBody, pose, coasting, added_mass, heft, owed)
  KILN_SAVE_ALL(liquid::LiquidState, particles, next_id, layers_poured, last_seen, recent_pressure)
};

}  // namespace

LiquidSibling::LiquidSibling(const SceneDescription& scene, const StoredState& start)
    : scene_(*scene.liquids), liquids_(scene, fill_liquids(scene, start)) {}

void LiquidSibling::describe(Shot& shot) const {
  for (const LiquidDescription& liquid : scene_.liquids)
    shot.particles.push_back({liquid.name, ParticleKind::kLiquid, liquid.material, liquid.has_surface});
}

void LiquidSibling::complete(SiblingSample& sample) const {
  for (std::size_t i = 0; i < scene_.liquids.size(); ++i) {
    ParticleSample& own = sample.particles[i];
    if (scene_.liquids[i].has_surface) own.surface = liquid::surface_of(own.positions, scene_.spacing);
  }
}

std::string LiquidSibling::save() const { return ArchiveWriter<LiquidFieldLists>::bytes_of(liquids_.state()); }

void LiquidSibling::restore(std::string_view bytes) {
  ArchiveReader<LiquidFieldLists> archive(bytes);
  liquid::LiquidState state;
  archive(state);
  if (!archive.is_used_up() || !liquids_.fits(state)) throw UnfitSavedRun("its liquids are not the scene's");
  liquids_.restore(std::move(state));
}

std::unique_ptr<Sibling> make_liquids(const SceneDescription& scene, const StoredState& start) {
  return std::make_unique<LiquidSibling>(scene, start);
}

}  // namespace kiln
