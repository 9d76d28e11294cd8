// The meshes of a page, which page/meshes.js reads. Each is written when it is first asked for.
#pragma once

#include "core/geometry/shown_mesh.h"
#include "core/scene/characters.h"
#include "io/export/preview/page_looks.h"

namespace kiln {

struct FlatMesh;

// The methods return a mesh's place among those of the page. `material` is that of what has the mesh.
class PageMeshes {
 public:
  PageMeshes(AtomicFile& file, const Shot& shot, Warn warn)
      : file_(file), shot_(shot), looks_(file, shot, std::move(warn)) {}

  std::uint32_t of_shape(std::uint32_t shape, ShownGeometry geometry, std::uint32_t material);
  std::uint32_t of_skin(const CharacterSkin& skin);
  // Cut along all its tears. kNone if it has only its material's colour to show.
  std::uint32_t of_deformable(const ShotDeformable& item, std::span<const Split> splits);

  const JsonList& looks() const { return looks_.list(); }

 private:
  bool has_own_look(const RenderSurface* render, std::uint32_t material) const;
  JsonLine describe(const FlatMesh& flat, const RenderMesh& mesh, std::uint32_t material);
  JsonLine describe_shape(const Shape& shape, ShownGeometry geometry, std::uint32_t material);
  std::uint32_t write(const JsonLine& mesh);

  AtomicFile& file_;
  const Shot& shot_;
  PageLooks looks_;
  std::map<std::pair<std::uint32_t, ShownGeometry>, std::uint32_t> shapes_;
  std::uint32_t written_ = 0;
};

}  // namespace kiln
