#include "tests/core/support/specimens.h"

#include "core/collision/collider.h"
#include "core/collision/separation.h"

namespace kiln::testing {
namespace {

Vec3 on_circle(int corner, int sides, double radius, double y) {
  return {radius * math::cos_pi(2.0 * corner / sides), y, radius * math::sin_pi(2.0 * corner / sides)};
}

// Sweeps an outline of (radius, height) about the y axis. An outline that starts off the axis is a closed loop.
Mesh lathe(const std::vector<std::pair<double, double>>& outline, int sides) {
  TriangleMesh mesh;
  std::vector<std::uint32_t> starts;
  for (const auto& [radius, y] : outline) {
    starts.push_back(mesh.vertices.size());
    for (int k = 0; k < (radius > 0 ? sides : 1); ++k) mesh.vertices.push_back(on_circle(k, sides, radius, y));
  }
  const auto vertex = [&](std::size_t row, int k) -> std::uint32_t {
    row %= outline.size();
    return starts[row] + (outline[row].first > 0 ? k % sides : 0);
  };
  for (std::size_t row = 0; row < outline.size(); ++row) {
    for (int k = 0; k < sides; ++k) {
      const auto a = vertex(row, k), b = vertex(row, k + 1), c = vertex(row + 1, k + 1), d = vertex(row + 1, k);
      if (a != b) mesh.triangles.push_back({a, c, b});
      if (c != d) mesh.triangles.push_back({a, d, c});
    }
  }
  return {std::make_shared<const TriangleMesh>(std::move(mesh)), true};
}

// The piece with this number, as the collider counts them, for a body at `pose`.
Convex piece_at(const Collider& collider, std::size_t index, const Pose& pose) {
  Convex piece{ConvexKind::kTriangle};
  if (index < collider.convexes.size()) {
    piece = collider.convexes[index];
  } else if (index >= collider.bounded_pieces()) {
    piece = collider.planes[index - collider.bounded_pieces()];
  } else {
    const Triangle& corners = collider.surface.triangles[index - collider.convexes.size()];
    for (int k = 0; k < 3; ++k) piece.axes.column(k) = collider.surface.vertices[corners[k]];
  }
  piece.origin = to_parent(pose, piece.origin);
  piece.axes = to_matrix(pose.rotation) * piece.axes;
  return piece;
}

// With a at the origin and b at `pose`.
double depth_between(const Collider& a, const Collider& b, const Pose& pose, double size) {
  if (!b.planes.empty()) return a.planes.empty() ? depth_between(b, a, inverse(pose), size) : 0;
  if (a.planes.empty() && length(pose.position) > a.radius + b.radius) return 0;
  if (a.planes.empty() && b.bounded_pieces() > a.bounded_pieces()) return depth_between(b, a, inverse(pose), size);
  double depth = 0;
  for (std::size_t j = 0; j < b.bounded_pieces(); ++j) {
    const Convex piece = piece_at(b, j, pose);
    for (const Convex& plane : a.planes) {
      depth = std::max(depth, dot(plane.origin - core_support(piece, -plane.axes.y), plane.axes.y) + piece.rounding);
    }
    const Aabb bounds = bounds_of(piece);
    a.tree.query(
        [&](const Aabb& box) { return overlaps(box, bounds); },
        [&](std::uint32_t i) { depth = std::max(depth, -exact_separation(piece_at(a, i, {}), piece, {}, size).gap); });
  }
  return depth;
}

}  // namespace

Vec3 any_point(RandomStream& random) { return {random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)}; }
Quat any_rotation(RandomStream& random) { return from_rotation_vector(any_point(random) * 3); }

Hull prism_of(int sides, double radius, double height) {
  std::vector<Vec3> corners(2 * static_cast<std::size_t>(sides));
  for (int k = 0; k < 2 * sides; ++k) corners[k] = on_circle(k, sides, radius, (k < sides ? -height : height) / 2);
  return hull_of(corners);
}

Mesh cup_of(double radius, double height, double wall) {
  const double top = height / 2, inner = radius - wall;
  return lathe({{0, -top}, {radius, -top}, {radius, top}, {inner, top}, {inner, wall - top}, {0, wall - top}}, 8);
}

Mesh ring_of(double radius, double tube) {
  std::vector<std::pair<double, double>> outline;
  for (int k = 0; k < 6; ++k) {
    const Vec3 point = on_circle(k, 6, tube, 0);
    outline.emplace_back(radius + point.x, point.z);
  }
  return lathe(outline, 12);
}

Mesh terrain_of(int cells, double cell, double roughness, std::uint64_t seed) {
  TriangleMesh mesh = *grid_floor(cells, cell).mesh;
  RandomStream random(seed);
  for (Vec3& vertex : mesh.vertices)
    vertex.y = length_squared(vertex) / (2 * cells * cell) + random.between(0, roughness);
  return {std::make_shared<const TriangleMesh>(std::move(mesh))};
}

std::vector<Specimen> specimens(double radius) {
  const double r = radius;
  Shape stool{{{box_of(2 * r, 0.4 * r, 2 * r), {{0, 0.8 * r, 0}, {}}}}};
  for (int leg = 0; leg < 3; ++leg) {
    stool.parts.push_back({Capsule{0.2 * r, 0.7 * r}, {on_circle(leg, 3, 0.7 * r, -0.1 * r), {}}});
  }
  return {{"ball", shape_of(Sphere{r}), true},
          {"cube", shape_of(cube_of(2 * r))},
          {"can", shape_of(Cylinder{r, r})},
          {"drum", shape_of(Cylinder{r, r}, along_z()), true},
          {"pill", shape_of(Capsule{r, r / 2}, along_z()), true},
          {"nut", shape_of(prism_of(6, r, 2 * r))},
          {"stool", stool},
          {"cup", shape_of(cup_of(r, 2 * r, r / 4))}};
}

Overlap deepest_overlap(const Baked& baked) {
  const auto& bodies = baked.shot.bodies;
  std::vector<Collider> colliders;
  colliders.reserve(bodies.size());
  for (const auto& body : bodies) colliders.push_back(build_collider(baked.shot.shapes[body.shape], {}));
  Overlap deepest;
  for (const Frame& frame : baked.frames) {
    for (BodyId a = 0; a < bodies.size(); ++a) {
      for (BodyId b = a + 1; b < bodies.size(); ++b) {
        const BodySample &first = frame.bodies[a], &second = frame.bodies[b];
        if (bodies[a].mass + bodies[b].mass == 0 || !first.present || !second.present) continue;
        const double size = std::min(colliders[a].size, colliders[b].size);
        const double share = depth_between(colliders[a], colliders[b], inverse(first.pose) * second.pose, size) / size;
        if (share <= deepest.share) continue;
        deepest = {share, bodies[a].name + " and " + bodies[b].name + " at " + std::to_string(frame.when.time) + " s"};
      }
    }
  }
  return deepest;
}

double largest_energy_rise(const Baked& baked) {
  double rise = 0;
  for (std::size_t f = 1; f < baked.frames.size(); ++f) rise = std::max(rise, baked.energy(f) - baked.energy(f - 1));
  return rise;
}

}  // namespace kiln::testing
