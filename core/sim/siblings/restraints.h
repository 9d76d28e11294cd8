#pragma once

#include "core/sibling/sibling.h"
#include "core/sim/world.h"

namespace kiln {

// Of a dynamic body, as the last step left its contacts and joints.
std::vector<Restraint> restraints_on(const Model& model, const State& state, const SiblingStep& step, BodyId body);

}  // namespace kiln
