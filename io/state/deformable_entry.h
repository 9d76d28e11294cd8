// The lists of numbers in a deformable's entry of a stored state.
#pragma once

#include "core/scene/deformables.h"
#include "core/scene/stored_state.h"
#include "io/json/json_text.h"
#include "io/json/json_value.h"

namespace kiln {

// Adds nothing if there are none.
void add_vectors(std::string_view key, const std::vector<Vec3>& vectors, JsonLine& line);

void add_deformable_lists(const StoredDeformable& stored, JsonLine& line);

std::vector<Vec3> read_stored_points(const JsonValue& entry);

// All but its index. Throws InputError unless the item can start from it.
StoredDeformable read_deformable_entry(const JsonValue& entry, const DeformableDescription& item);

}  // namespace kiln
