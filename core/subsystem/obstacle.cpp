#include "core/subsystem/obstacle.h"

#include "core/collision/closest.h"
#include "core/scene/deformables.h"

namespace kiln {
namespace {

Clearance clearance_of_ball(const Vec3& offset, double radius) {
  const double distance = length(offset);
  return {distance - radius, distance > 0 ? offset / distance : kUnitY};
}

Clearance clearance_of_box(const Vec3& half, const Vec3& point) {
  const Vec3 outward = point - max(-half, min(point, half));
  if (outward != Vec3{}) return clearance_of_ball(outward, 0);
  const Vec3 beyond = abs(point) - half;
  const int axis = largest_axis(beyond);
  Clearance clearance{beyond[axis]};
  clearance.normal[axis] = point[axis] < 0 ? -1 : 1;
  return clearance;
}

// A cylinder is a rectangle, turned about its axis.
Clearance clearance_of_cylinder(const Vec3& half, const Vec3& point) {
  const Vec3 level{point.x, 0, point.z};
  const Clearance flat = clearance_of_box({half.x, half.y, kInfinity}, {length(level), point.y, 0});
  return {flat.distance, normalized_or(level, kUnitX) * flat.normal.x + kUnitY * flat.normal.y};
}

Clearance clearance_of_hull(const ConvexHull& hull, const Vec3& point) {
  Clearance clearance{-kInfinity};
  for (std::size_t face = 0; face < hull.face_normals.size(); ++face) {
    const double height = dot(hull.face_normals[face], point - hull.vertices[hull.face_vertices[face][0]]);
    if (height > clearance.distance) clearance = {height, hull.face_normals[face]};
  }
  return clearance;
}

Clearance own_clearance(const Convex& piece, const Vec3& point) {
  if (piece.tapers()) {
    const auto [distance, normal] = distance_to_cone(piece, point);
    return {distance, normal};
  }
  switch (piece.kind) {
    case ConvexKind::kPlane: return {point.y, kUnitY};
    case ConvexKind::kBox: return clearance_of_box(piece.half, point);
    case ConvexKind::kCylinder: return clearance_of_cylinder(piece.half, point);
    case ConvexKind::kHull: return clearance_of_hull(*piece.hull, point);
    default:
      return clearance_of_ball(point - kUnitY * std::clamp(point.y, -piece.half.y, piece.half.y), piece.rounding);
  }
}

}  // namespace

std::size_t party_count(const SceneDescription& scene) {
  return scene.bodies.size() + (scene.deformables ? scene.deformables->items.size() : 0);
}

std::size_t party_index(const SceneDescription& scene, BodyId obstacle) {
  return obstacle < kFirstSurface ? obstacle : scene.bodies.size() + (obstacle - kFirstSurface);
}

Party party_of(const SceneDescription& scene, BodyId obstacle) {
  const auto of = [](const auto& one) { return Party{one.name, one.material, one.groups, one.collides_with}; };
  return obstacle < kFirstSurface ? of(scene.bodies[obstacle]) : of(scene.deformables->items[obstacle - kFirstSurface]);
}

Surface surface_between(const SceneDescription& scene, std::uint32_t first, std::uint32_t second) {
  for (const MaterialPair& pair : scene.material_pairs) {
    if (std::minmax(pair.a, pair.b) == std::minmax(first, second)) return pair.surface;
  }
  return first == second ? scene.materials[first].surface : combine(scene.materials[first], scene.materials[second]);
}

Clearance clearance_of(const Convex& piece, const Vec3& point) {
  const Clearance own = own_clearance(piece, transposed_times(piece.axes, point - piece.origin));
  return {own.distance, piece.axes * own.normal};
}

// The clearance is convex along a line, so Newton's method never steps past its first root.
double time_of_impact(const Convex& piece, const Vec3& from, const Vec3& to, double reach, double precision) {
  constexpr int kMostSteps = 32;  // a safety limit; stopping early errs on the near side
  double share = 0;
  for (int step = 0; step < kMostSteps; ++step) {
    const auto [distance, normal] = clearance_of(piece, from + (to - from) * share);
    if (distance <= reach + precision) break;
    const double approach = dot(from - to, normal);
    if (distance - reach > approach * (1 - share)) return kInfinity;
    share += (distance - reach) / approach;
  }
  return share;
}

}  // namespace kiln
