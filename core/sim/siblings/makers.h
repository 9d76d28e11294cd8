// The one place that knows all the siblings of the rigid module.
#pragma once

#include <memory>

#include "core/scene/stored_state.h"
#include "core/sibling/sibling.h"

namespace kiln {

std::unique_ptr<Sibling> make_deformables(const SceneDescription& scene, const StoredState& start);
std::unique_ptr<Sibling> make_particles(const SceneDescription& scene);
std::unique_ptr<Sibling> make_liquids(const SceneDescription& scene, const StoredState& start);

// One for each kind of thing that the scene has. The scene must outlive them.
std::vector<std::unique_ptr<Sibling>> make_siblings(const SceneDescription& scene, const StoredState& start);

}  // namespace kiln
