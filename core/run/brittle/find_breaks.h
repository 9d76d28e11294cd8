// Finds the pieces of brittle bodies before a bake. It simulates the scene, replaces each body that cracks by its
// pieces, and keeps a log of that. A bake that plays the log has the same bits, and knows all its bodies from the first
// frame.
#pragma once

#include "core/run/bake.h"
#include "core/run/live/edit.h"
#include "core/scene/brittle.h"

namespace kiln {

// Appends the pieces to the scene as latent bodies. `parents` gains, for each, the body that it broke from. Of the
// options, the start, the direction, the steering and the callbacks serve. Throws RunError.
EditLog find_breaks(SceneDescription& scene, std::span<const BrittleBody> brittle, const RunOptions& options,
                    std::vector<BodyId>& parents);

}  // namespace kiln
