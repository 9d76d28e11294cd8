#include "core/collision/collider.h"

#include <numeric>

#include "core/collision/probes.h"
#include "core/geometry/mesh_animation.h"
#include "core/math/wide.h"

namespace kiln {
namespace {

struct PartAdder {
  Collider& collider;
  Pose pose;

  Convex piece(ConvexKind kind, const Vec3& half = {}, double rounding = 0, const ConvexHull* hull = nullptr) const {
    return {kind, pose.position, to_matrix(pose.rotation), half, rounding, hull};
  }
  void operator()(const Plane& /*plane*/) const { collider.planes.push_back(piece(ConvexKind::kPlane)); }
  void operator()(const Sphere& s) const { collider.convexes.push_back(piece(ConvexKind::kSphere, {}, s.radius)); }
  void operator()(const Box& b) const { collider.convexes.push_back(piece(ConvexKind::kBox, b.half_size)); }
  void operator()(const Capsule& c) const {
    const ConvexKind kind = c.half_length > 0 ? ConvexKind::kCapsule : ConvexKind::kSphere;
    collider.convexes.push_back(piece(kind, {0, c.half_length, 0}, c.radius));
  }
  void operator()(const Cylinder& c) const {
    collider.convexes.push_back(piece(ConvexKind::kCylinder, {c.radius, c.half_height, c.radius}));
  }
  void operator()(const Cone& c) const {
    collider.convexes.push_back(piece(ConvexKind::kCylinder, {c.radius, c.half_height, c.top_radius}));
  }
  void operator()(const Hull& h) const { collider.convexes.push_back(piece(ConvexKind::kHull, {}, 0, h.hull.get())); }
  void operator()(const Mesh& m) const {
    ColliderSurface& surface = collider.surface;
    const auto first = static_cast<std::uint32_t>(surface.vertices.size());
    for (const Vec3& vertex : m.mesh->vertices) surface.vertices.push_back(to_parent(pose, vertex));
    for (const auto& [i, j, k] : m.mesh->triangles) surface.triangles.push_back({first + i, first + j, first + k});
    surface.solid.resize(surface.triangles.size(), m.solid);
    const Vec3 up = rotate(pose.rotation, m.ground_up);
    if (surface.ground_up == Vec3{}) surface.ground_up = up;
    if (surface.ground_up == Vec3{}) return;
    surface.ground.resize(surface.triangles.size() - m.mesh->triangles.size(), false);
    surface.ground.resize(surface.triangles.size(), dot(up, surface.ground_up) > 1 - 1e-9);
  }
};

IndexLists vertex_neighbours(const ColliderSurface& surface) {
  std::vector<std::uint32_t> ends(surface.vertices.size() + 1, 0);
  for (const Triangle& triangle : surface.triangles) {
    for (const std::uint32_t corner : triangle) ends[corner + 1] += 2;
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::uint32_t> repeated(ends.back());
  for (const Triangle& triangle : surface.triangles) {
    for (int k = 0; k < 3; ++k) {
      repeated[ends[triangle[k]]++] = triangle[(k + 1) % 3];
      repeated[ends[triangle[k]]++] = triangle[(k + 2) % 3];
    }
  }
  IndexLists lists;
  lists.starts.reserve(ends.size());
  for (std::size_t vertex = 0; vertex < surface.vertices.size(); ++vertex) {
    const auto begin = repeated.begin() + (vertex == 0 ? 0 : ends[vertex - 1]), end = repeated.begin() + ends[vertex];
    std::sort(begin, end);
    lists.indices.insert(lists.indices.end(), begin, std::unique(begin, end));
    lists.starts.push_back(lists.indices.size());
  }
  lists.indices.shrink_to_fit();
  return lists;
}

// A deforming triangle's box holds it for the next `dt`.
std::vector<Aabb> piece_bounds(const Collider& collider, double dt) {
  const ColliderSurface& surface = collider.surface;
  std::vector<Aabb> boxes;
  boxes.reserve(collider.bounded_pieces());
  for (const Convex& piece : collider.convexes) boxes.push_back(bounds_of(piece));
  for (const Triangle& triangle : surface.triangles) {
    Aabb& box = boxes.emplace_back();
    for (const std::uint32_t corner : triangle) {
      box = merged(box, surface.vertices[corner]);
      if (dt > 0) box = merged(box, surface.vertices[corner] + surface.vertex_velocities[corner] * dt);
    }
  }
  return boxes;
}

double radius_of(const Collider& collider) {
  double radius = 0;
  for (const Vec3& vertex : collider.surface.vertices) radius = std::max(radius, length(vertex));
  for (const Convex& piece : collider.convexes) {
    if (piece.hull == nullptr) {
      const bool has_rims = piece.kind == ConvexKind::kCylinder;
      const Vec3 corner = has_rims ? Vec3{std::max(piece.half.x, piece.half.z), piece.half.y, 0} : piece.half;
      radius = std::max(radius, length(piece.origin) + length(corner) + piece.rounding);
      continue;
    }
    for (const Vec3& vertex : piece.hull->vertices)
      radius = std::max(radius, length(piece.origin + piece.axes * vertex));
  }
  return radius;
}

void measure_bounds(Collider& collider) {
  collider.radius = radius_of(collider);
  if (collider.tree.nodes().empty()) return;
  collider.box_centre = collider.tree.nodes()[0].box.centre();
  collider.box_half = collider.tree.nodes()[0].box.size() * 0.5;
}

Symmetry symmetry_of(const Collider& collider) {
  if (!collider.is_one_piece() || collider.convexes.empty()) return Symmetry::kAsymmetric;
  const Convex& piece = collider.convexes[0];
  if (!piece.is_curved() || length(piece.origin) > 1e-12 * collider.radius) return Symmetry::kAsymmetric;
  return piece.kind == ConvexKind::kSphere ? Symmetry::kAnyTurn : Symmetry::kAboutAxis;
}

}  // namespace

Collider build_collider(const Shape& shape, const Pose& frame) {
  Collider collider;
  for (const Part& part : shape.parts) std::visit(PartAdder{collider, inverse(frame) * part.pose}, part.primitive);
  collider.surface.vertices.shrink_to_fit();  // a set may have thousands of colliders
  collider.surface.triangles.shrink_to_fit();
  collider.tree.build(piece_bounds(collider, 0));
  collider.surface.neighbours = vertex_neighbours(collider.surface);
  collider.surface.features = find_features(collider.surface);
  for (const Convex& piece : collider.convexes) collider.convex_centres.push_back(bounds_of(piece).centre());
  measure_bounds(collider);
  collider.has_planes = !collider.planes.empty();
  collider.has_triangles = !collider.surface.triangles.empty();
  collider.has_cylinder = std::ranges::count(collider.convexes, ConvexKind::kCylinder, &Convex::kind) > 0;
  if (collider.is_one_piece() && !collider.has_planes) collider.hull = collider.convexes[0].hull;
  collider.has_curves = std::ranges::any_of(collider.convexes, &Convex::is_curved);
  collider.symmetry = symmetry_of(collider);
  collider.is_own_piece = collider.is_one_piece() && collider.planes.empty() && collider.convexes[0].origin == Vec3{} &&
                          collider.convexes[0].axes == kIdentity;
  const Vec3 extent = collider.tree.nodes().empty() ? splat(kInfinity) : collider.tree.nodes()[0].box.size();
  collider.size = std::max(min_component(extent), 0.02 * max_component(extent));
  collider.thickness = std::max(min_component(extent), 0.01 * collider.size);
  place_probes(collider);
  return collider;
}

bool deforms_during(const Shape& shape, double from, double to) {
  return std::ranges::any_of(shape.parts, [&](const Part& part) {
    const Mesh* mesh = std::get_if<Mesh>(&part.primitive);
    return mesh != nullptr && mesh->animation && from < mesh->animation->times.back() &&
           to > mesh->animation->times.front();
  });
}

void deform(Collider& collider, const Shape& shape, const Pose& frame, double time, double dt) {
  ColliderSurface& surface = collider.surface;
  surface.vertex_velocities.assign(surface.vertices.size(), Vec3{});
  std::size_t first = 0;
  for (const Part& part : shape.parts) {
    const Mesh* mesh = std::get_if<Mesh>(&part.primitive);
    if (mesh == nullptr) continue;
    const Pose pose = inverse(frame) * part.pose;
    if (mesh->animation) {
      const std::vector<Vec3> now = vertices_at(*mesh->animation, time),
                              next = vertices_at(*mesh->animation, time + dt);
      for (std::size_t v = 0; v < now.size(); ++v) {
        surface.vertices[first + v] = to_parent(pose, now[v]);
        surface.vertex_velocities[first + v] = rotate(pose.rotation, next[v] - now[v]) / dt;
      }
    }
    first += mesh->mesh->vertices.size();
  }
  refit(collider, dt);
}

Collider sheet_collider(std::vector<Vec3> vertices, std::vector<Triangle> triangles) {
  Collider collider{.has_triangles = true,
                    .surface = {.vertices = std::move(vertices), .triangles = std::move(triangles)}};
  collider.surface.solid.resize(collider.surface.triangles.size(), false);
  collider.tree.build(piece_bounds(collider, 0));
  return collider;
}

void refit(Collider& collider, double dt) {
  collider.tree.refit(piece_bounds(collider, dt));
  collider.is_deforming = !collider.surface.vertices.empty();
  measure_bounds(collider);
}

KILN_HOT Aabb bounds_of(const Placement& body) {
  const Collider& collider = *body.collider;
  const WideMat3 axes = wide(body.axes), reach{abs(axes.x), abs(axes.y), abs(axes.z)};
  const Wide3 position = wide(body.position), centre = axes * collider.box_centre + position;
  const Wide3 half = reach * collider.box_half, radius = wide(splat(collider.radius));
  if (collider.has_triangles && (collider.is_deforming || collider.surface.ground_up != Vec3{})) {
    const Vec3 down = body.axes * collider.surface.ground_up * (-2 * max_component(collider.box_half));
    return swept({narrow(centre - half), narrow(centre + half)}, down);
  }
  return {narrow(max(centre - half, position - radius)), narrow(min(centre + half, position + radius))};
}

}  // namespace kiln
