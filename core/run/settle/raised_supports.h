#pragma once

#include "core/run/settle/edits.h"
#include "core/run/settle/stored_pairs.h"

namespace kiln {

// As lift_onto_supports, with the pairs of that state.
void lift_bodies(const Model& model, const StoredPairs& pairs, const Edits& edits, const std::vector<BodyId>& locked,
                 StoredState& state);

}  // namespace kiln
