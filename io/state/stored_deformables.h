// The deformables of a stored state.
#pragma once

#include "io/json/json_text.h"
#include "io/state/state_file.h"

namespace kiln {

std::vector<JsonLine> deformable_lines(const StoredState& state, const SceneDescription& scene);

// The state's bodies must have been read. Whatever an edit of the scene has left in doubt is woken, bodies too, and
// adds to `misfits`. An entry whose points the scene has since changed is an error, or with kEdited is left out.
void read_stored_deformables(const JsonValue& root, const SceneDescription& scene, StateFit fit, StoredState& state,
                             std::vector<std::string>& misfits);

}  // namespace kiln
