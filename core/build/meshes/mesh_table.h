#pragma once

#include <functional>

#include "core/build/assets.h"
#include "core/build/context.h"
#include "core/build/meshes/mesh_shape.h"

namespace kiln {

// What a mesh becomes by default depends on what it is for. A released body is kinematic, and later dynamic.
enum class ShapeUse : std::uint8_t { kDynamic, kStatic, kKinematic, kDisplay, kReleased };
inline constexpr std::size_t kShapeUseCount = 5;

struct ShapeRequest {
  ShapeUse use = ShapeUse::kStatic;
  std::string_view body;  // for messages; empty for a named shape that no body has

  // What goes before a message about the mesh called `source`.
  std::string label(const std::string& source = {}) const {
    return (body.empty() ? "" : "body " + in_quotes(body) + ": ") + (source.empty() ? "" : source + ": ");
  }
};

// A shape, and what exports show for it if that is something else.
struct ShapeWithDisplay {
  Shape shape, display;
};
using SharedShape = std::shared_ptr<const ShapeWithDisplay>;

// How to make a collider of a mesh, and how messages refer to it.
struct ColliderRequest {
  const spec::MeshCollider& options;
  const ShapeRequest& shape;
  spec::Origin origin;
  std::string source;  // the file as the scene names it, and any node

  [[noreturn]] void fail(const std::string& message) const { origin.fail(shape.label(source) + message); }
};

// Makes the shapes of a scene's meshes. Each file is loaded once, and each mesh is repaired and decomposed once,
// whatever the number and the size of its bodies.
class MeshTable {
 public:
  MeshTable(Assets& assets, BuildContext& context) : assets_(assets), context_(context) {}

  SharedShape find(const spec::Mesh& given, const ShapeRequest& request);
  Shape height_field(const spec::HeightField& given, const ShapeRequest& request);  // two triangles for each cell

  const MeshFile& load(const spec::FilePath& file, const spec::MeshConventions& conventions,
                       const ShapeRequest& request);
  Assets& assets() { return assets_; }

  // The mesh that is known by `key`, which `make` is asked for only once.
  const RepairedMesh& source(const std::string& key, const std::function<RepairedMesh()>& make);

  // Equal calls give the same pointer.
  SharedShape shape_of(const RepairedMesh& source, const Mat3& stretch, const ColliderRequest& request);

 private:
  struct Family {  // one shape at different sizes
    ShapeWithDisplay unit;
    std::map<double, SharedShape> by_size;
  };

  ShapeWithDisplay make(const RepairedMesh& source, const ColliderRequest& request);

  Assets& assets_;
  BuildContext& context_;
  std::map<std::string, MeshFile> files_;
  std::map<std::string, RepairedMesh> sources_;
  std::map<std::pair<const RepairedMesh*, std::string>, Family> families_;
};

StageChoice stage_choice_of(const spec::MeshConventions& conventions);

// Equal where a file gives the same meshes, but for their scale.
std::string source_key_of(const spec::Field<spec::FilePath>& file, const spec::MeshConventions& conventions);

// Whether the collider is the triangles as they are, so that they can deform.
bool keeps_triangles(const spec::MeshCollider& options);

}  // namespace kiln
