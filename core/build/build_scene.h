// The builder: from a scene as its author states it to one that the engine can take. It runs generators, cuts
// fractures, finds glue, meshes deformables and converts units, the same for every source of scenes.
#pragma once

#include <span>

#include "core/build/assets.h"
#include "core/build/built_scene.h"

namespace kiln {

// Throws InputError, naming the place and the fix. `default_duration` is for a scene that gives none, in seconds.
// `groups` are those of a scene that this one is to join.
BuiltScene build_scene(const spec::Scene& given, Assets& assets, std::optional<double> default_duration = {},
                       std::span<const std::string> groups = {});

}  // namespace kiln
