#pragma once

#include "core/sibling/restraint.h"
#include "core/sim/world.h"

namespace kiln {

// Of a dynamic body, as the last step left its contacts and joints.
std::vector<Restraint> restraints_on(const Model& model, const State& state, BodyId body);

}  // namespace kiln
