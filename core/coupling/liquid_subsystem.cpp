#include "core/coupling/liquid_subsystem.h"

#include "core/coupling/liquid_fill.h"
#include "core/coupling/make_subsystems.h"
#include "core/liquid/surface/surface_mesh.h"
#include "core/world/field_lists.h"

namespace kiln {
namespace {

struct LiquidFieldLists : CommonFields {
  using CommonFields::fields;

  KILN_SAVE_ALL(liquid::Float3, x, y, z)
  KILN_SAVE_ALL(liquid::Symmetric, xx, yy, zz, xy, xz, yz)
  KILN_SAVE_ALL(liquid::Particle, position, id, velocity, drift, acceleration, pushed, gradient, pressure, density,
                clearance, still_for, wall, liquid, inflow, stress, tractions)
  KILN_SAVE_ALL(liquid::HeldLoad, body, point, load)
  KILN_SAVE_ALL(liquid::SleepingPool, particles, bounds, cells, neighbours, loads, is_cold)
  KILN_SAVE_ALL(liquid::SleepingPools, pools)
  KILN_SAVE_ALL(liquid::KickClock, interval, elapsed, coupled_limit, is_cold)
  KILN_SAVE_ALL(liquid::BodyMemory, pose, coasting, added_mass, mass_scale, owed, push)
  KILN_SAVE_ALL(PointLoad, force, velocity, drag)
  KILN_SAVE_ALL(liquid::WetPoint, load, felt, push, owed, gathered, dragged, layer, clinging)
  KILN_SAVE_ALL(liquid::WetSurface, points, steady_forces, is_steady)
  KILN_SAVE_ALL(liquid::LayerPart, particle, body, point, mass)
  KILN_SAVE_ALL(liquid::WetPoints, surfaces, layers)
  KILN_SAVE_ALL(CurrentSample, fill, velocity, acceleration)
  KILN_SAVE_ALL(Churn, position, velocity, strength)
  KILN_SAVE_ALL(CurrentGrid, node_spacing, keys, nodes, churns)
  KILN_SAVE_ALL(Current, liquids)
  KILN_SAVE_ALL(liquid::LiquidState, particles, sleeping, next_id, poured_until, clock, compression, last_seen, wet,
                current)
};

std::vector<bool> starts_asleep(const SceneDescription& scene, const StoredState& start) {
  std::vector<bool> asleep(scene.liquids->liquids.size());
  for (const StoredLiquid& stored : start.liquids) asleep[stored.item] = stored.asleep && scene.sleep_enabled;
  return asleep;
}

}  // namespace

LiquidSubsystem::LiquidSubsystem(const SceneDescription& scene, const StoredState& start)
    : scene_(*scene.liquids), liquids_(scene, fill_liquids(scene, start), starts_asleep(scene, start)) {}

void LiquidSubsystem::describe(Shot& shot) const {
  for (const LiquidDescription& liquid : scene_.liquids)
    shot.particles.push_back({liquid.name, ParticleKind::kLiquid, liquid.material, liquid.has_surface});
}

void LiquidSubsystem::complete(SubsystemSample& sample) const {
  for (std::size_t i = 0; i < scene_.liquids.size(); ++i) {
    ParticleSample& own = sample.particles[i];
    if (scene_.liquids[i].has_surface) own.surface = liquid::surface_of(own.positions, scene_.spacing, sample.walls[i]);
  }
}

void LiquidSubsystem::store(StoredState& state) const {
  SubsystemSample now = liquids_.sample();
  const std::vector<bool> asleep = liquids_.asleep();
  for (std::uint32_t i = 0; i < asleep.size(); ++i) {
    if (asleep[i]) now.particles[i].velocities.clear();
    state.liquids.push_back(
        {i, std::move(now.particles[i].positions), std::move(now.particles[i].velocities), asleep[i]});
  }
}

std::string LiquidSubsystem::save() const { return ArchiveWriter<LiquidFieldLists>::bytes_of(liquids_.state()); }

void LiquidSubsystem::restore(std::string_view bytes) {
  ArchiveReader<LiquidFieldLists> archive(bytes);
  liquid::LiquidState state;
  archive(state);
  if (!archive.is_used_up() || !liquids_.fits(state)) throw UnfitSavedRun("its liquids are not the scene's");
  liquids_.restore(std::move(state));
}

std::unique_ptr<Subsystem> make_liquids(const SceneDescription& scene, const StoredState& start) {
  return std::make_unique<LiquidSubsystem>(scene, start);
}

}  // namespace kiln
