// Compares two stored states by the names in them, with no need of their scenes.
#pragma once

#include "io/jobs/golden/comparison.h"
#include "io/json/json_value.h"

namespace kiln {

// Contacts and digests are left aside. Throws InputError unless both are states.
Verdict compare_states(const JsonValue& first, const JsonValue& second, const Tolerances& tolerances);

}  // namespace kiln
