#pragma once

#include <map>
#include <unordered_map>

#include "io/scene/scene_context.h"

namespace kiln {

// Fills the scene's shapes as bodies ask for them. Equal ones are read once, and shared.
class ShapeTable {
 public:
  ShapeTable(const JsonValue& root, SceneContext& context);

  // The index of a shape that is given in place, or by its name in the scene's `shapes`.
  std::uint32_t find(const JsonValue& value);

  // Checks the named shapes, so that a mistake shows even in one that no body uses.
  void check_named();

 private:
  JsonValue definition_of(const JsonValue& value) const;
  Shape read(const JsonValue& value);
  Shape read_compound(const JsonValue& value);

  struct Entry {
    Shape shape;
    std::uint32_t index = kNone;  // in the scene, once a body uses it
  };
  Entry& entry_for(const JsonValue& value);

  SceneContext& context_;
  std::map<std::string_view, JsonValue> named_;
  std::unordered_map<std::string, Entry> by_fingerprint_;
  std::unordered_map<std::string_view, Entry*> by_name_;
  int depth_ = 0;  // of the compounds being read
};

}  // namespace kiln
