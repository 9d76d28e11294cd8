#pragma once

#include <map>
#include <unordered_map>

#include "io/scene/read_mesh_shape.h"
#include "io/scene/scene_files.h"

namespace kiln {

// Into the scene's shapes. The display is kNone unless the shape simplifies a mesh.
struct ShapeIndices {
  std::uint32_t shape = kNone, display = kNone;
};

// Fills the scene's shapes as bodies ask for them. Equal ones are read once, and shared.
class ShapeTable {
 public:
  using Reading = std::shared_ptr<const ShapeWithDisplay>;

  ShapeTable(const SceneFiles& files, MeshReader& meshes, SceneContext& context);

  // A shape that is given in place, or by its name in the scene's `shapes`.
  ShapeIndices find(const JsonValue& value, const ShapeRequest& request);
  Reading reading_of(const JsonValue& value, const ShapeRequest& request);  // which adds nothing to the scene
  ShapeIndices indices_of(const Reading& reading);
  JsonValue definition_of(const JsonValue& value) const;  // the value itself, unless it is a name

  // Checks the named shapes, so that a mistake shows even in one that no body uses.
  void check_named();

 private:
  using Readings = std::array<Reading, kShapeUseCount>;  // they differ only where a mesh is part of the shape

  Reading read(const JsonValue& value, const ShapeRequest& request);
  ShapeWithDisplay read_compound(const JsonValue& value, const ShapeRequest& request);

  MeshReader& meshes_;
  SceneContext& context_;
  std::map<std::string_view, JsonValue> named_;
  std::map<const JsonDocument*, std::unordered_map<std::string, Readings>> by_fingerprint_;  // paths are relative
  std::unordered_map<std::string_view, Readings*> by_name_;
  std::unordered_map<Reading, ShapeIndices> indices_;
  std::size_t meshes_met_ = 0;
  int depth_ = 0;  // of the compounds being read
};

}  // namespace kiln
