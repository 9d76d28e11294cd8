#include "core/build/fracture/piece_surface.h"

#include <algorithm>

#include "core/geometry/shown_mesh.h"

namespace kiln {
namespace {

RenderMesh mapped_mesh_of(const Shape& whole) {
  RenderMesh mesh = shown_mesh(whole, ShownGeometry::kDisplay);
  // The pieces are wound outward, even if the whole was modelled inside out.
  double volume = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    const auto point = [&](std::uint32_t corner) { return mesh.vertices[mesh.corners[corner]] - mesh.vertices[0]; };
    volume += dot(point(a), cross(point(b), point(c)));
  }
  if (volume < 0) {
    for (Float3& normal : mesh.normals.values) normal = to_floats(-to_vec3(normal));
  }
  const Aabb bounds = bounds_of(mesh.vertices);
  if (mesh.uv_sets.empty()) add_box_projection(mesh, bounds.centre(), max_component(bounds.size()));
  return mesh;
}

double uv_scale_of(const RenderMesh& mesh, const Primvar<Float2>& uvs) {
  double in_texture = 0, in_space = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    const auto uv = [&](std::uint32_t corner) { return Vec3{mesh.at(uvs, corner)[0], mesh.at(uvs, corner)[1], 0}; };
    const auto point = [&](std::uint32_t corner) { return mesh.vertices[mesh.corners[corner]]; };
    const double mapped = length(cross(uv(b) - uv(a), uv(c) - uv(a)));
    in_texture += mapped;
    if (mapped > 0) in_space += length(cross(point(b) - point(a), point(c) - point(a)));  // some may have no mapping
  }
  return in_space > 0 ? std::sqrt(in_texture / in_space) : 0;
}

}  // namespace

PieceSurfaces::PieceSurfaces(const Shape& whole, std::uint32_t inner_material)
    : transfer_(mapped_mesh_of(whole)), inner_material_(inner_material) {
  for (const UvSet& set : transfer_.source().uv_sets) uv_scales_.push_back(uv_scale_of(transfer_.source(), set.uvs));
}

RenderMesh PieceSurfaces::of(const SolidComponent& piece, std::span<const CuttingPlane> walls) const {
  const std::vector<Vec3>& vertices = piece.mesh.vertices;
  std::vector<Vec3> facings;  // by triangle: its wall's normal, which is exact even for a sliver
  for (const Triangle& triangle : std::span(piece.mesh.triangles).last(piece.cut_triangles)) {
    const Vec3 middle = (vertices[triangle[0]] + vertices[triangle[1]] + vertices[triangle[2]]) / 3;
    const auto distance = [&](const CuttingPlane& wall) { return std::abs(wall.height_of(middle)); };
    facings.push_back(walls.empty() ? kUnitY : std::ranges::min(walls, {}, distance).normal);
  }
  return of(piece, facings, {});
}

RenderMesh PieceSurfaces::of(const RoughShard& piece) const { return of(piece.solid, piece.facings, piece.normals); }

RenderMesh PieceSurfaces::of(const SolidComponent& piece, std::span<const Vec3> facings,
                             std::span<const Vec3> normals) const {
  const std::vector<Vec3>& vertices = piece.mesh.vertices;
  const auto first_cut = piece.mesh.triangles.end() - piece.cut_triangles;
  RenderMesh mesh = transfer_.onto({vertices, {piece.mesh.triangles.begin(), first_cut}});
  if (piece.cut_triangles == 0) return mesh;

  RenderMesh inner = render_mesh_of({vertices, {first_cut, piece.mesh.triangles.end()}});
  inner.slots = {{.material = inner_material_}};
  inner.normals = primvar_by_corner<Float3>(
      inner, [&](std::uint32_t corner) { return to_floats(normals.empty() ? facings[corner / 3] : normals[corner]); });
  const Vec3& origin = transfer_.source().vertices[0];  // near the body, so that single precision is enough
  for (std::size_t set = 0; set < uv_scales_.size(); ++set) {
    const auto flat = [&](std::uint32_t corner) {
      const Vec3 &normal = facings[corner / 3], across = perpendicular(normal);
      const Vec3 point = (vertices[inner.corners[corner]] - origin) * uv_scales_[set];
      return Float2{static_cast<float>(dot(point, across)), static_cast<float>(dot(point, cross(normal, across)))};
    };
    inner.uv_sets.push_back({transfer_.source().uv_sets[set].name, primvar_by_corner<Float2>(inner, flat)});
  }

  // Both have all the vertices, and the piece stays one closed mesh if they share them.
  append(mesh, inner);
  mesh.vertices.resize(vertices.size());
  for (std::uint32_t& vertex : mesh.corners) vertex %= vertices.size();
  return mesh;
}

}  // namespace kiln
