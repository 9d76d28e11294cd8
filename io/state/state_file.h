// Stored states as JSON, which knows bodies by name.
#pragma once

#include <string>
#include <vector>

#include "core/scene/scene.h"
#include "core/scene/stored_state.h"
#include "io/json/json_value.h"

namespace kiln {

inline constexpr int kStateVersion = 1;

struct StateNotes;

// One body or contact on each line, in order of name, so that a changed state makes a small diff.
std::string state_text(const StoredState& state, const SceneDescription& scene, const StateNotes* notes = nullptr);

void check_is_state(const JsonValue& root);  // throws InputError

// Whether bodies may have been added to the scene, taken out or made static since the state was written.
enum class StateFit : std::uint8_t { kExact, kEdited };

// Throws InputError if the state does not belong to the scene. Dynamic bodies that it lacks add a warning.
StoredState read_state(const JsonValue& root, const SceneDescription& scene, std::vector<std::string>& warnings,
                       StateFit fit = StateFit::kExact);

// What a state says without its scene.
struct StateSummary {
  std::optional<LengthUnit> unit;
  std::optional<UpAxis> up;
  std::int64_t bodies = 0, asleep = 0, absent = 0, contacts = 0, deformables = 0;
  Aabb pivots;  // the bounds of those that are present
};

StateSummary summarise_state(const JsonValue& root);

}  // namespace kiln
