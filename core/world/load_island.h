// Makes an island's working copy from the state.
#pragma once

#include "core/world/islands.h"

namespace kiln {

// Calls visit(joint) for the joints that an awake body answers for: a joint between two of them is the lower one's.
template <class Visit>
void for_own_joints(const Model& model, const State& state, const Islands& islands, BodyId body, const Visit& visit) {
  for (const std::uint32_t joint : model.plain_joints_of[body]) {
    const BodyPair& ends = model.joint_ends[joint];
    const BodyId other = ends.a == body ? ends.b : ends.a;
    const bool is_awake = other != kNone && islands.node_of(other) != kNone;
    if (is_awake ? other < body : other != kNone && state.bodies[other].role == Role::kAbsent) continue;
    if (!state.joints[joint].broken) visit(joint);
  }
}

// The islands of a large scene lie all over memory, and waiting for it is much of what a small one costs. These ask
// for what `load_island` will read: first what its lists name, and then what that points to.
void prefetch_island(const Model& model, const State& state, const Islands& islands, std::size_t index);
void prefetch_island_links(const Model& model, const State& state, const Islands& islands, std::size_t index);

// Sets all but the island's times. Its pairs point into `state`, and its bodies are copied to `stepped`, by id.
void load_island(const Model& model, State& state, const Islands& islands, std::size_t index,
                 std::span<BodyState> stepped, Island& island);

}  // namespace kiln
