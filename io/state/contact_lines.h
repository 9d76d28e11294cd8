// A state's contacts as its file has them.
#pragma once

#include "core/scene/scene.h"
#include "core/scene/stored_state.h"
#include "io/json/json_text.h"
#include "io/json/json_value.h"

namespace kiln {

struct NamedContact {
  std::string a, b;
  std::uint32_t part_a = 0, part_b = 0;
  Vec3 anchor, force;
};

NamedContact read_contact(const JsonValue& line);
std::vector<NamedContact> contacts_in(const JsonValue& root);

// So that a diff shows only what changed: a prop comes before scenery, which can then slide under it, and a pair that
// is all but as it was in `earlier` keeps those lines.
std::vector<JsonLine> contact_lines(const StoredState& state, const SceneDescription& scene,
                                    std::span<const NamedContact> earlier);

}  // namespace kiln
