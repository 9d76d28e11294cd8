// Where a stored state has its bodies and contacts.
#pragma once

#include <span>

#include "core/rigid/inertia.h"
#include "core/scene/stored_state.h"

namespace kiln {

// Null if the state does not list the body.
const StoredBody* find_stored(const StoredState& state, BodyId body);
StoredBody* find_stored(StoredState& state, BodyId body);

// Of the body's principal frame: where the state has it, or else where the scene does.
Pose stored_pose(const SceneDescription& scene, std::span<const BodyInertia> inertias, const StoredState& state,
                 BodyId body);

// The same contact, told from its other body.
StoredContact reversed(const StoredContact& contact, const SceneDescription& scene,
                       std::span<const BodyInertia> inertias, const StoredState& state);

}  // namespace kiln
