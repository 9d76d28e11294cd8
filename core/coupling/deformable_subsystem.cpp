#include "core/coupling/deformable_subsystem.h"

#include "core/base/error.h"
#include "core/coupling/make_subsystems.h"
#include "core/coupling/pin_guide.h"
#include "core/world/field_lists.h"

namespace kiln {
namespace {

struct DeformableFields : CommonFields {
  using CommonFields::fields;
  KILN_SAVE_ALL(CachedPointContact, node, key, load, friction, sticks)
  KILN_SAVE_ALL(Smoothness, size_sum, change_sum)
  KILN_SAVE_ALL(DeformableSleep, calm_for, still_for, still_points, asleep, neighbours)
  KILN_SAVE_ALL(Pace, last_substep, falling, smooth_before, halvings, jolt)
  KILN_SAVE_ALL(DeformableTouch, body, deformable, parted_for, impact, load, peak_load)
  KILN_SAVE_ALL(DeformableState, points, frames, splits, plastic_forms, stiffening, velocities, mean_velocities,
                accelerations, stiffness_scales, loads, smoothness, contact_cache, buried, pin_force, overlap,
                contact_energy, sleep, pace, touches, present)
  KILN_SAVE_ALL(BodyHistory, last, before, last_substep)
};

}  // namespace

DeformableSubsystem::DeformableSubsystem(const SceneDescription& scene, const StoredState& start)
    : set_(scene, guide_for(scene)) {
  for (const StoredDeformable& stored : start.deformables) set_.deformables.at(stored.item).start_from(stored);
}

void DeformableSubsystem::describe(Shot& shot) const {
  for (const Deformable& deformable : set_.deformables) shot.deformables.push_back(deformable.shown());
}

bool DeformableSubsystem::is_awake() const {
  return std::ranges::any_of(set_.deformables,
                             [](const Deformable& one) { return one.state.present && !one.state.sleep.asleep; });
}

void DeformableSubsystem::store(StoredState& state) const {
  for (const Deformable& deformable : set_.deformables) state.deformables.push_back(deformable.stored());
}

std::string DeformableSubsystem::save() const {
  std::vector<DeformableState> states;
  for (const Deformable& deformable : set_.deformables) states.push_back(deformable.state);
  return ArchiveWriter<DeformableFields>::bytes_of(states, set_.histories);
}

void DeformableSubsystem::restore(std::string_view bytes) {
  std::vector<DeformableState> states;
  ArchiveReader<DeformableFields> archive(bytes);
  archive(states, set_.histories);
  if (!archive.is_used_up() || states.size() != set_.deformables.size()) throw UnfitSavedRun("its deformables differ");
  try {
    for (Deformable& deformable : set_.deformables) deformable.resume(std::move(states[deformable.index]));
  } catch (const InputError& error) {
    throw UnfitSavedRun(error.what());
  }
}

std::unique_ptr<Subsystem> make_deformables(const SceneDescription& scene, const StoredState& start) {
  return std::make_unique<DeformableSubsystem>(scene, start);
}

}  // namespace kiln
