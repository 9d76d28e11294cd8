// A floor that was left dynamic, as every body is unless it says otherwise.
#pragma once

#include <optional>

#include "core/frame/frame.h"
#include "core/scene/scene.h"

namespace kiln {

// It is the widest dynamic body, if something much smaller is over it, and nothing is there to hold it up.
std::optional<Warning> find_falling_floor(const SceneDescription& scene);

}  // namespace kiln
