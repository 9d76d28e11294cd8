#include "core/geometry/tessellate.h"

#include <map>
#include <tuple>

namespace kiln {
namespace {

// Triangles of a mesh that meet at less than 35 degrees are shaded as one smooth surface.
constexpr double kSmoothCosine = 0.82;
constexpr double kFlatCosine = 1 - 1e-9;

void add_triangle(Tessellation& surface, const Triangle& corners, const std::array<Vec3, 3>& normals) {
  surface.mesh.triangles.push_back(corners);
  surface.corner_normals.insert(surface.corner_normals.end(), normals.begin(), normals.end());
}

void add_polygon(Tessellation& surface, std::span<const std::uint32_t> corners, const Vec3& normal) {
  for (std::size_t i = 2; i < corners.size(); ++i) {
    add_triangle(surface, {corners[0], corners[i - 1], corners[i]}, {normal, normal, normal});
  }
}

// A point of an outline in the half-plane z = 0, x >= 0. Its two normals differ at a sharp rim.
struct OutlinePoint {
  Vec3 position, normal_below, normal_above;
};

// Turns an outline about y. The outline rises, and only its two ends lie on the axis.
Tessellation revolve(const std::vector<OutlinePoint>& outline, int segments) {
  const auto turned = [segments](const Vec3& v, int segment) {
    const double half_turns = 2.0 * (segment % segments) / segments;
    return Vec3{v.x * math::cos_pi(half_turns), v.y, -v.x * math::sin_pi(half_turns)};
  };
  const std::size_t top = outline.size() - 1;
  const auto vertex = [&](std::size_t ring, int segment) {
    return static_cast<std::uint32_t>(ring == 0 ? 0
                                                : 1 + (ring - 1) * segments + (ring == top ? 0 : segment % segments));
  };

  Tessellation surface;
  for (std::size_t ring = 0; ring <= top; ++ring) {
    const int count = ring == 0 || ring == top ? 1 : segments;
    for (int s = 0; s < count; ++s) surface.mesh.vertices.push_back(turned(outline[ring].position, s));
  }
  for (std::size_t ring = 0; ring < top; ++ring) {
    const Vec3 &lower = outline[ring].normal_above, &upper = outline[ring + 1].normal_below;
    for (int s = 0; s < segments; ++s) {
      if (ring > 0) {
        add_triangle(surface, {vertex(ring, s), vertex(ring, s + 1), vertex(ring + 1, s + 1)},
                     {turned(lower, s), turned(lower, s + 1), turned(upper, s + 1)});
      }
      if (ring + 1 < top) {
        add_triangle(surface, {vertex(ring, s), vertex(ring + 1, s + 1), vertex(ring + 1, s)},
                     {turned(lower, s), turned(upper, s + 1), turned(upper, s)});
      }
    }
  }
  return surface;
}

Tessellation surface_of(const Capsule& capsule, const TessellationDetail& detail) {
  const int quarter = detail.segments / 4;
  std::vector<OutlinePoint> outline;
  const auto add = [&](int step, double height) {
    const double latitude = 0.5 * step / quarter;  // in half turns
    const Vec3 normal{math::cos_pi(latitude), math::sin_pi(latitude), 0};
    outline.push_back({normal * capsule.radius + kUnitY * height, normal, normal});
  };
  for (int step = -quarter; step <= 0; ++step) add(step, -capsule.half_length);
  for (int step = capsule.half_length > 0 ? 0 : 1; step <= quarter; ++step) add(step, capsule.half_length);
  return revolve(outline, detail.segments);
}

Tessellation surface_of(const Sphere& sphere, const TessellationDetail& detail) {
  return surface_of(Capsule{sphere.radius, 0}, detail);
}

Tessellation surface_of(const Cylinder& cylinder, const TessellationDetail& detail) {
  const double r = cylinder.radius, h = cylinder.half_height;
  return revolve({{{0, -h, 0}, -kUnitY, -kUnitY},
                  {{r, -h, 0}, -kUnitY, kUnitX},
                  {{r, h, 0}, kUnitX, kUnitY},
                  {{0, h, 0}, kUnitY, kUnitY}},
                 detail.segments);
}

Tessellation surface_of(const Cone& cone, const TessellationDetail& detail) {
  const double h = cone.half_height;
  const Vec3 side = normalized(Vec3{2 * h, cone.radius - cone.top_radius, 0});
  std::vector<OutlinePoint> outline{{{cone.radius, -h, 0}, -kUnitY, side}, {{cone.top_radius, h, 0}, side, kUnitY}};
  if (cone.radius > 0) outline.insert(outline.begin(), {{0, -h, 0}, -kUnitY, -kUnitY});
  if (cone.top_radius > 0) outline.push_back({{0, h, 0}, kUnitY, kUnitY});
  return revolve(outline, detail.segments);
}

Tessellation surface_of(const Plane& /*plane*/, const TessellationDetail& detail) {
  const double h = detail.plane_half_size;
  Tessellation surface;
  surface.mesh.vertices = {{-h, 0, -h}, {-h, 0, h}, {h, 0, h}, {h, 0, -h}};
  add_polygon(surface, std::array{0U, 1U, 2U, 3U}, kUnitY);
  return surface;
}

Tessellation surface_of(const Box& box, const TessellationDetail& /*detail*/) {
  Tessellation surface;
  for (int corner = 0; corner < 8; ++corner) {  // a bit for each axis
    const Vec3 signs{corner & 1 ? 1.0 : -1.0, corner & 2 ? 1.0 : -1.0, corner & 4 ? 1.0 : -1.0};
    surface.mesh.vertices.push_back(times(signs, box.half_size));
  }
  for (int axis = 0; axis < 3; ++axis) {
    const std::uint32_t n = 1U << axis, u = 1U << (axis + 1) % 3, v = 1U << (axis + 2) % 3;
    add_polygon(surface, std::array{n, n | u, n | u | v, n | v}, kIdentity.column(axis));
    add_polygon(surface, std::array{0U, v, u | v, u}, -kIdentity.column(axis));
  }
  return surface;
}

// Gives each corner the mean normal, by area, of the triangles at its vertex that lie nearly flat with its own.
// Those from `first_inner` on are broken faces, and keep all their creases.
Tessellation smoothed(const TriangleMesh& mesh, std::size_t first_inner) {
  std::vector<Vec3> areas, normals;
  std::vector<std::vector<std::size_t>> triangles_at(mesh.vertices.size());
  for (const Triangle& triangle : mesh.triangles) {
    for (const std::uint32_t vertex : triangle) triangles_at[vertex].push_back(areas.size());
    const Vec3& origin = mesh.vertices[triangle[0]];
    areas.push_back(cross(mesh.vertices[triangle[1]] - origin, mesh.vertices[triangle[2]] - origin));
    normals.push_back(normalized_or(areas.back(), kUnitY));
  }
  Tessellation surface{mesh};
  for (std::size_t own = 0; own < mesh.triangles.size(); ++own) {
    for (const std::uint32_t vertex : mesh.triangles[own]) {
      Vec3 sum;
      for (const std::size_t other : triangles_at[vertex]) {
        const double least_cosine = std::max(own, other) < first_inner ? kSmoothCosine : kFlatCosine;
        if (dot(normals[own], normals[other]) > least_cosine) sum += areas[other];
      }
      surface.corner_normals.push_back(normalized_or(sum, normals[own]));
    }
  }
  return surface;
}

Tessellation surface_of(const Hull& part, const TessellationDetail& /*detail*/) {
  const ConvexHull& hull = *part.hull;
  Tessellation surface;
  surface.mesh.vertices = hull.vertices;
  for (std::size_t face = 0; face < hull.face_normals.size(); ++face) {
    add_polygon(surface, hull.face_vertices[face], hull.face_normals[face]);
  }
  return surface;
}

Tessellation surface_of(const Mesh& part, const TessellationDetail& /*detail*/) {
  Tessellation surface = smoothed(*part.mesh, part.mesh->triangles.size() - part.inner.triangles);
  surface.inner = part.inner;
  surface.two_sided = !part.solid;
  return surface;
}

}  // namespace

Tessellation tessellate(const Shape& shape, const TessellationDetail& detail) {
  Tessellation whole;
  for (const Part& part : shape.parts) {
    const Tessellation piece = std::visit([&](const auto& kind) { return surface_of(kind, detail); }, part.primitive);
    const auto first = static_cast<std::uint32_t>(whole.mesh.vertices.size());
    for (const Vec3& vertex : piece.mesh.vertices) whole.mesh.vertices.push_back(to_parent(part.pose, vertex));
    for (const auto& [a, b, c] : piece.mesh.triangles)
      whole.mesh.triangles.push_back({first + a, first + b, first + c});
    for (const Vec3& normal : piece.corner_normals) whole.corner_normals.push_back(rotate(part.pose.rotation, normal));
    whole.two_sided |= piece.two_sided;
    whole.inner = piece.inner;
  }
  return whole;
}

ShadedMesh split_at_creases(const Tessellation& surface) {
  ShadedMesh result{{{}, surface.mesh.triangles}, {}};
  std::map<std::tuple<std::uint32_t, double, double, double>, std::uint32_t> split;
  std::size_t corner = 0;
  for (Triangle& triangle : result.mesh.triangles) {
    for (std::uint32_t& vertex : triangle) {
      const Vec3& normal = surface.corner_normals[corner++];
      const auto [entry, is_new] = split.try_emplace({vertex, normal.x, normal.y, normal.z}, result.normals.size());
      if (is_new) {
        result.mesh.vertices.push_back(surface.mesh.vertices[vertex]);
        result.normals.push_back(normal);
      }
      vertex = entry->second;
    }
  }
  return result;
}

}  // namespace kiln
