#include "core/geometry/shown_mesh.h"

#include <algorithm>

#include "core/geometry/mesh_animation.h"
#include "core/math/elementary.h"

namespace kiln {
namespace {

Float2 to_uv(double u, double v) { return {static_cast<float>(u), static_cast<float>(v)}; }

// A shape that is turned about y has u around it. Along its side, v rises from 0 to 1: by latitude on a sphere, and by
// the distance over the surface on a capsule. A cylinder's ends are mapped flat.
Primvar<Float2> round_uvs(const RenderMesh& mesh, double radius, double half_length, bool has_flat_ends) {
  return primvar_by_corner<Float2>(mesh, [&](std::uint32_t corner) {
    Vec3 middle;
    for (std::uint32_t i = 0; i < 3; ++i) middle += mesh.vertices[mesh.corners[corner / 3 * 3 + i]];
    const Vec3& point = mesh.vertices[mesh.corners[corner]];
    const float rise = mesh.at(mesh.normals, corner)[1];
    if (has_flat_ends && std::abs(rise) == 1)
      return to_uv(0.5 + point.x / (2 * radius), 0.5 - rise * point.z / (2 * radius));

    const auto around = [](const Vec3& p) { return math::atan2(-p.z, p.x) / (2 * kPi); };
    const double centre = around(middle) < 0 ? around(middle) + 1 : around(middle);
    const double across = length(reject(point, kUnitY)), own = across > 1e-9 * radius ? around(point) : centre;
    const double straight = std::clamp(point.y, -half_length, half_length);
    const double arc = has_flat_ends ? 0 : radius * math::atan2(point.y - straight, across);
    return to_uv(own + std::round(centre - own),  // on its triangle's side of the seam
                 0.5 + (straight + arc) / (2 * half_length + (has_flat_ends ? 0 : kPi * radius)));
  });
}

void add_own_uvs(const Primitive& primitive, RenderMesh& mesh) {
  if (const auto* sphere = std::get_if<Sphere>(&primitive)) {
    mesh.uv_sets.push_back({"", round_uvs(mesh, sphere->radius, 0, false)});
  } else if (const auto* capsule = std::get_if<Capsule>(&primitive)) {
    mesh.uv_sets.push_back({"", round_uvs(mesh, capsule->radius, capsule->half_length, false)});
  } else if (const auto* cylinder = std::get_if<Cylinder>(&primitive)) {
    mesh.uv_sets.push_back({"", round_uvs(mesh, cylinder->radius, cylinder->half_height, true)});
  } else if (const auto* cone = std::get_if<Cone>(&primitive)) {
    mesh.uv_sets.push_back({"", round_uvs(mesh, std::max(cone->radius, cone->top_radius), cone->half_height, true)});
  } else if (!std::holds_alternative<Mesh>(primitive)) {
    const Aabb bounds = bounds_of(mesh.vertices);
    add_box_projection(mesh, bounds.centre(), std::max(max_component(bounds.size()), 1e-300));
  }
}

RenderMesh tessellated(const Primitive& primitive, const TessellationDetail& detail) {
  Tessellation surface = tessellate({{{primitive}}}, detail);
  RenderMesh mesh = render_mesh_of(std::move(surface.mesh));
  mesh.normals =
      primvar_by_corner<Float3>(mesh, [&](std::uint32_t corner) { return to_floats(surface.corner_normals[corner]); });
  add_own_uvs(primitive, mesh);
  if (surface.inner.triangles > 0) {
    mesh.slots = {{}, {.material = surface.inner.material}};
    mesh.face_slots.resize(mesh.face_sizes.size() - surface.inner.triangles, 0);
    mesh.face_slots.resize(mesh.face_sizes.size(), 1);
  }
  return mesh;
}

// Where the source gives no normal, faces that meet at a shallow angle are shaded as one smooth surface. Their vertices
// need not be the same for that, as long as they were welded for collision.
void complete_normals(RenderMesh& mesh, const std::vector<std::uint32_t>* welded) {
  if (!mesh.normals.empty() && std::ranges::count(mesh.normals.values, Float3{}) == 0) return;
  auto joined = std::make_shared<TriangleMesh>(triangle_mesh_of(mesh));
  if (welded != nullptr) {
    std::vector<std::uint32_t> first(mesh.vertices.size(), kNone);  // by the vertex that they were welded to
    for (Triangle& triangle : joined->triangles) {
      for (std::uint32_t& vertex : triangle) {
        const std::uint32_t weld = (*welded)[vertex];
        if (weld >= first.size()) continue;
        if (first[weld] == kNone) first[weld] = vertex;
        vertex = first[weld];
      }
    }
  }
  const std::vector<Vec3> smooth = tessellate({{{Mesh{joined}}}}).corner_normals;
  // A corner takes the normal of its largest triangle, since one along a straight edge of a polygon has none.
  const auto area = [&](std::uint32_t i) { return length_squared(area_vector(*joined, joined->triangles[i / 3])); };
  std::vector<std::uint32_t> smooth_index(mesh.corners.size(), kNone);
  for (std::uint32_t i = 0; i < smooth.size(); ++i) {
    std::uint32_t& chosen = smooth_index[mesh.triangles[i / 3][i % 3]];
    if (chosen == kNone || area(i) > area(chosen)) chosen = i;
  }
  mesh.normals = primvar_by_corner<Float3>(mesh, [&](std::uint32_t corner) {
    const bool is_given = !mesh.normals.empty() && mesh.at(mesh.normals, corner) != Float3{};
    if (is_given) return mesh.at(mesh.normals, corner);
    return to_floats(smooth_index[corner] != kNone ? smooth[smooth_index[corner]] : kUnitY);
  });
}

const RenderSurface* render_surface(const Part& part, ShownGeometry geometry) {
  const auto* mesh = std::get_if<Mesh>(&part.primitive);
  return mesh != nullptr && geometry == ShownGeometry::kDisplay ? mesh->render.get() : nullptr;
}

// In the part's own frame.
std::vector<Vec3> part_vertices_at(const Part& part, double time, ShownGeometry geometry,
                                   const TessellationDetail& detail) {
  const auto* mesh = std::get_if<Mesh>(&part.primitive);
  if (mesh == nullptr) return tessellate({{{part.primitive}}}, detail).mesh.vertices;
  std::vector<Vec3> moved = mesh->animation ? vertices_at(*mesh->animation, time) : mesh->mesh->vertices;
  const RenderSurface* render = render_surface(part, geometry);
  if (render == nullptr) return moved;
  std::vector<Vec3> shown = render->mesh->vertices;
  for (std::size_t vertex = 0; vertex < shown.size(); ++vertex) {
    const std::uint32_t followed = mesh->animation ? (*render->followed)[vertex] : kNone;
    shown[vertex] = followed != kNone ? moved[followed] : render->placement * shown[vertex];
  }
  return shown;
}

}  // namespace

RenderMesh shown_mesh(const Shape& shape, ShownGeometry geometry, const TessellationDetail& detail) {
  RenderMesh whole;
  for (const Part& part : shape.parts) {
    RenderMesh mesh;
    if (const RenderSurface* render = render_surface(part, geometry)) {
      mesh = transformed(*render->mesh, render->placement);
      if (const auto& animation = std::get<Mesh>(part.primitive).animation) {
        mesh.vertices = part_vertices_at(part, animation->times.front(), geometry, detail);
      }
      complete_normals(mesh, render->followed.get());
    } else {
      mesh = tessellated(part.primitive, detail);
    }
    mesh = transformed(std::move(mesh), to_affine(part.pose));
    if (shape.parts.size() == 1) return mesh;
    append(whole, mesh);
  }
  return whole;
}

std::vector<Vec3> shown_vertices_at(const Shape& shape, double time, ShownGeometry geometry,
                                    const TessellationDetail& detail) {
  std::vector<Vec3> all;
  for (const Part& part : shape.parts) {
    for (const Vec3& vertex : part_vertices_at(part, time, geometry, detail))
      all.push_back(to_parent(part.pose, vertex));
  }
  return all;
}

bool is_two_sided(const Shape& shape) {
  return std::ranges::any_of(shape.parts, [](const Part& part) {
    const auto* mesh = std::get_if<Mesh>(&part.primitive);
    return mesh != nullptr && !mesh->solid;
  });
}

void add_box_projection(RenderMesh& mesh, const Vec3& origin, double size) {
  std::vector<Vec3> facing;  // by corner: the area of its face
  auto triangle = mesh.triangles.begin();
  for (const std::uint32_t corners : mesh.face_sizes) {
    Vec3 area;
    for (const auto end = triangle + (corners - 2); triangle != end; ++triangle) {
      const auto point = [&](int i) { return mesh.vertices[mesh.corners[(*triangle)[i]]]; };
      area += cross(point(1) - point(0), point(2) - point(0));
    }
    facing.insert(facing.end(), corners, area);
  }
  // Seen from outside, u runs to the right and v up.
  const auto projected = [&](std::uint32_t corner) {
    const int axis = largest_axis(abs(facing[corner]));
    const Vec3 normal = kIdentity.column(axis) * (facing[corner][axis] < 0 ? -1 : 1);
    const Vec3 up = axis == 1 ? cross(normal, kUnitX) : kUnitY;
    const Vec3 point = (mesh.vertices[mesh.corners[corner]] - origin) / size;
    return to_uv(0.5 + dot(point, cross(up, normal)), 0.5 + dot(point, up));
  };
  mesh.uv_sets.push_back({"", primvar_by_corner<Float2>(mesh, projected)});
}

}  // namespace kiln
