#include <numeric>

#include "core/build/deformables/draft.h"
#include "core/geometry/shown_mesh.h"
#include "core/mesh/attribute_transfer.h"

namespace kiln {
namespace {

// Puts the vertices of the file that `mesh` was divided from first, in the file's order.
std::vector<std::uint32_t> number_as_in_file(const RenderSurface& file, const Pose& part, std::size_t undivided,
                                             RenderMesh& mesh) {
  std::vector<std::uint32_t> followed = *file.followed, numbers(mesh.vertices.size());
  std::vector<Vec3> vertices;
  for (const Vec3& vertex : file.mesh->vertices) vertices.push_back(to_parent(part, file.placement * vertex));
  for (std::uint32_t vertex = followed.size(); vertex-- > 0;) {
    if (followed[vertex] != kNone) numbers[followed[vertex]] = vertex;
  }
  for (std::uint32_t point = undivided; point < numbers.size(); ++point) {
    numbers[point] = vertices.size();
    vertices.push_back(mesh.vertices[point]);
    followed.push_back(point);
  }
  mesh.vertices = std::move(vertices);
  for (std::uint32_t& vertex : mesh.corners) vertex = numbers[vertex];
  return followed;
}

}  // namespace

void Draft::show(RenderMesh mesh, std::vector<std::uint32_t> followed) {
  if (followed.empty()) {
    followed.resize(mesh.vertices.size());
    std::iota(followed.begin(), followed.end(), 0);
  }
  item.render =
      std::make_shared<RenderSurface>(RenderSurface{std::make_shared<RenderMesh>(std::move(mesh)), to_affine(pose),
                                                    std::make_shared<std::vector<std::uint32_t>>(std::move(followed))});
}

void Draft::show_as(const Shape& shape, const TriangleMesh& surface) {
  const Part& part = shape.parts.front();
  const auto* only = shape.parts.size() == 1 ? std::get_if<Mesh>(&part.primitive) : nullptr;
  if (only != nullptr && !only->render) return;  // bare triangles
  if (only != nullptr && only->mesh->vertices.size() == surface.vertices.size()) {
    const auto& [mesh, placement, followed] = *only->render;
    item.render =
        std::make_shared<RenderSurface>(RenderSurface{mesh, to_affine(pose * part.pose) * placement, followed});
    return;
  }
  RenderMesh shown = shown_mesh(shape, ShownGeometry::kDisplay);
  shown.normals = {};  // they are worked out anew as it moves
  RenderMesh mesh = AttributeTransfer(std::move(shown)).onto(surface);
  std::vector<std::uint32_t> followed;
  if (only != nullptr) followed = number_as_in_file(*only->render, part.pose, only->mesh->vertices.size(), mesh);
  show(std::move(mesh), std::move(followed));
}

}  // namespace kiln
