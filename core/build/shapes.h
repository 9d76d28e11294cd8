#pragma once

#include <unordered_map>

#include "core/build/meshes/mesh_table.h"
#include "core/build/scene_files.h"

namespace kiln {

// Into the scene's shapes. The display is kNone unless the shape simplifies a mesh.
struct ShapeIndices {
  std::uint32_t shape = kNone, display = kNone;
};

// Fills the scene's shapes as bodies ask for them. Equal ones are made once, and shared.
class ShapeTable {
 public:
  ShapeTable(const SceneFiles& files, MeshTable& meshes, BuildContext& context);

  ShapeIndices find(const spec::ShapeRef& given, const ShapeRequest& request);
  SharedShape made_for(const spec::ShapeRef& given, const ShapeRequest& request);  // it adds nothing to the scene
  ShapeIndices indices_of(const SharedShape& made);
  std::uint32_t nothing();  // a shape with no parts, which is the display of a body that is not shown
  const spec::Shape& definition_of(const spec::ShapeRef& given) const;

  // Makes the named shapes that no body uses, so that a mistake shows even there.
  void check_named();

 private:
  using ByUse = std::array<SharedShape, kShapeUseCount>;  // they differ only where a mesh is part of the shape

  SharedShape make(const spec::Shape& given, const ShapeRequest& request);
  ShapeWithDisplay make_compound(const spec::Compound& given, const ShapeRequest& request);

  MeshTable& meshes_;
  BuildContext& context_;
  const std::map<std::string_view, const spec::Shape*>& named_;
  std::unordered_map<std::string, ByUse> by_identity_;
  std::unordered_map<std::string_view, ByUse*> by_name_;
  std::unordered_map<SharedShape, ShapeIndices> indices_;
  std::uint32_t nothing_ = kNone;
  std::size_t meshes_met_ = 0;
  int depth_ = 0;  // of the compounds being made
};

bool has_plane(const Shape& shape);

// kNone for a shape with no parts.
std::uint32_t add_shape(Shape shape, SceneDescription& scene);

}  // namespace kiln
