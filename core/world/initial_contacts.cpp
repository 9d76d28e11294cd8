#include "core/world/initial_contacts.h"

#include "core/base/parallel.h"
#include "core/world/initial_state.h"
#include "core/world/world.h"

namespace kiln {
namespace {

bool are_glued(const Model& model, BodyId a, BodyId b) {
  return std::ranges::any_of(bonds_of(model, model.inertias[a].mass > 0 ? a : b), [&](std::uint32_t bond) {
    const JointDescription& joint = model.scene.joints[bond];
    return std::minmax(joint.a, joint.b) == std::minmax(a, b) && !joint.collide;
  });
}

}  // namespace

std::vector<Touch> survey_contacts(const SceneDescription& scene) {
  const Model model(scene);
  State state = initial_state(model, {});
  std::vector<Touch> touches(state.pairs.size());
  parallel_for(touches.size(), 64, [&](std::size_t id) {
    const auto [a, b] = state.broad_phase.bodies_of(id);
    if (state.bodies[a].role == Role::kAbsent || state.bodies[b].role == Role::kAbsent) return;
    if (are_glued(model, a, b)) return;
    PairState pair;
    std::vector<Contact> found;
    collide_broad_phase_pair(model, state, id, 0, 0, pair, found);
    for (const Contact& contact : pair.set.contacts) {
      if (contact.gap == pair.set.lowest_gap && contact.gap <= pair.scale.search_distance)
        touches[id] = {a, b, contact.gap, contact.normal};
    }
  });
  std::erase_if(touches, [](const Touch& touch) { return touch.a == kNone; });
  std::ranges::sort(touches, {}, [](const Touch& touch) { return std::pair(touch.a, touch.b); });
  return touches;
}

}  // namespace kiln
