#pragma once

#include <unordered_map>

#include "core/build/context.h"
#include "core/build/scene_files.h"

namespace kiln {

// Fills the scene's materials: the named ones and their pairs at once, and the rest as objects ask for them.
class MaterialTable {
 public:
  MaterialTable(const SceneFiles& files, BuildContext& context);

  // The index of a material that is given by name, by a preset's name or in place, or else of the default one. Equal
  // ones in place share an index.
  std::uint32_t find(const spec::Field<spec::MaterialRef>& given);

  std::uint32_t inner_material_of(std::uint32_t material);  // for the faces that a fracture opens
  std::uint32_t unless_defined(Material material);          // a scene can replace it by using its name
  std::uint32_t add_renamed(Material material);             // if its name is taken, it gets another

 private:
  std::uint32_t add(Material material);
  std::uint32_t find_named(const spec::Name& name);
  void add_pairs(const SceneFiles& files);

  BuildContext& context_;
  std::unordered_map<std::string, std::uint32_t> by_name_, by_identity_;
};

}  // namespace kiln
