#include "core/base/error.h"
#include "core/coupling/make_subsystems.h"
#include "core/coupling/pin_guide.h"
#include "core/deformable/deformable_set.h"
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

class DeformableSubsystem : public Subsystem {
 public:
  DeformableSubsystem(const SceneDescription& scene, const StoredState& start) : set_(scene, guide_for(scene)) {
    for (const StoredDeformable& stored : start.deformables) set_.deformables.at(stored.item).start_from(stored);
  }

  void describe(Shot& shot) const override {
    for (const Deformable& deformable : set_.deformables) shot.deformables.push_back(deformable.shown());
  }

  void step(const SubsystemStep& step, SubsystemLog& log) override { set_.step(step, log); }
  SubsystemSample sample() const override { return set_.sample(); }

  void store(StoredState& state) const override {
    for (const Deformable& deformable : set_.deformables) state.deformables.push_back(deformable.stored());
  }

  std::string save() const override {
    std::vector<DeformableState> states;
    for (const Deformable& deformable : set_.deformables) states.push_back(deformable.state);
    return ArchiveWriter<DeformableFields>::bytes_of(states, set_.histories);
  }

  void restore(std::string_view bytes) override {
    std::vector<DeformableState> states;
    ArchiveReader<DeformableFields> archive(bytes);
    archive(states, set_.histories);
    if (!archive.is_used_up() || states.size() != set_.deformables.size())
      throw UnfitSavedRun("its deformables differ");
    try {
      for (Deformable& deformable : set_.deformables) deformable.resume(std::move(states[deformable.index]));
    } catch (const InputError& error) {
      throw UnfitSavedRun(error.what());
    }
  }

 private:
  DeformableSet set_;
};

}  // namespace

std::unique_ptr<Subsystem> make_deformables(const SceneDescription& scene, const StoredState& start) {
  return std::make_unique<DeformableSubsystem>(scene, start);
}

}  // namespace kiln
