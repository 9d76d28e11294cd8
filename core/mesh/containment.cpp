#include "core/mesh/containment.h"

#include "core/geometry/shape_extent.h"

namespace kiln {

std::vector<Vec3> outline_points(const Shape& shape) {
  // Each point is drawn a hair inward, so that a shape is within one whose faces it shares.
  const Vec3 middle = bounds_of(shape).centre();
  std::vector<Vec3> points;
  for (int i = 0; i < 27; ++i) {
    const int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
    if (x == 0 && y == 0 && z == 0) continue;
    const Vec3 point = farthest_point(shape, normalized(Vec3{1.0 * x, 1.0 * y, 1.0 * z}));
    points.push_back(point + (middle - point) * 1e-6);
  }
  return points;
}

bool Containment::holds(const Part& part, const Vec3& point) {
  const Vec3 p = to_local(part.pose, point);
  const Primitive& primitive = part.primitive;
  if (const auto* sphere = std::get_if<Sphere>(&primitive)) return length(p) <= sphere->radius;
  if (const auto* box = std::get_if<Box>(&primitive)) return max_component(abs(p) - box->half_size) <= 0;
  if (const auto* capsule = std::get_if<Capsule>(&primitive)) {
    return length({p.x, std::max(0.0, std::abs(p.y) - capsule->half_length), p.z}) <= capsule->radius;
  }
  if (const auto* cylinder = std::get_if<Cylinder>(&primitive)) {
    return std::abs(p.y) <= cylinder->half_height && length({p.x, 0, p.z}) <= cylinder->radius;
  }
  if (const auto* cone = std::get_if<Cone>(&primitive)) {
    const double share = (p.y / cone->half_height + 1) / 2;
    return share >= 0 && share <= 1 && length({p.x, 0, p.z}) <= cone->radius * (1 - share) + cone->top_radius * share;
  }
  if (const auto* convex = std::get_if<Hull>(&primitive)) {
    const ConvexHull& hull = *convex->hull;
    for (std::size_t face = 0; face < hull.face_normals.size(); ++face) {
      if (dot(hull.face_normals[face], p - hull.vertices[hull.face_vertices[face][0]]) > 0) return false;
    }
    return true;
  }
  if (const auto* mesh = std::get_if<Mesh>(&primitive)) {
    return mesh->solid && indices_.try_emplace(mesh->mesh.get(), *mesh->mesh).first->second.encloses(p);
  }
  return p.y <= 0;  // a plane
}

}  // namespace kiln
