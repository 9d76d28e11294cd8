#pragma once

#include <unordered_map>

#include "io/scene/scene_files.h"

namespace kiln {

Vec3 read_colour(const JsonValue& value);

// Fills the scene's materials: the named ones and their pairs at once, and the rest as bodies ask for them.
class MaterialTable {
 public:
  MaterialTable(const SceneFiles& files, SceneContext& context);

  // The index of a material given by name, by a preset's name, or in place. Equal ones in place share an index.
  std::uint32_t find(const JsonValue& value);
  std::uint32_t default_material();
  std::uint32_t inner_material_of(std::uint32_t material);  // for the faces that a fracture opens

 private:
  std::uint32_t add(Material material);
  std::uint32_t find_named(const JsonValue& name);
  void read_pairs(const JsonValue& pairs);

  SceneContext& context_;
  std::unordered_map<std::string, std::uint32_t> by_name_, by_fingerprint_;
};

}  // namespace kiln
