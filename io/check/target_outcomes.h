// Says whether a bake met its targets, and if not, why.
#pragma once

#include "io/check/outcomes.h"

namespace kiln {

// One for each target.
std::vector<OutcomeResult> target_outcomes(std::span<const Target> targets, const Steering& steering,
                                           const SceneDescription& scene);

// "0.004 m and 2 degrees"
std::string miss_text(const Target& target, const TargetMiss& miss, LengthUnit unit);

}  // namespace kiln
