// Finds the nudges that take bodies to their targets. See docs/internals/direction.md.
#pragma once

#include "core/run/bake.h"
#include "core/world/world.h"

namespace kiln {

// The answer depends on nothing but the first three arguments. If it finds none, it gives its nearest miss.
Steering find_steering(const Model& model, const State& start, std::span<const Target> targets,
                       const std::function<void(const SearchProgress&)>& on_progress);

}  // namespace kiln
