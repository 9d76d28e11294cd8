#include "core/build/fracture/flat_faces.h"

#include "core/geometry/tessellate.h"

namespace kiln {
namespace {

constexpr double kFacing = 0.99;  // the cosine of 8 degrees, which allows for rounding in the normal of a sliver

struct FacetAdder {
  std::vector<FlatFace>& facets;
  Pose pose;

  void add(std::span<const Vec3> vertices, std::span<const std::uint32_t> corners, const Vec3& normal) const {
    FlatFace& facet = facets.emplace_back(FlatFace{{}, rotate(pose.rotation, normal)});
    for (const std::uint32_t corner : corners) facet.corners.push_back(to_parent(pose, vertices[corner]));
  }
  void add_triangle(const TriangleMesh& mesh, const Triangle& triangle) const {
    const Vec3 area = area_vector(mesh, triangle);
    if (length_squared(area) > 0) add(mesh.vertices, triangle, normalized(area));
  }

  void operator()(const Sphere& /*sphere*/) const {}
  void operator()(const Capsule& /*capsule*/) const {}
  void operator()(const Plane& /*plane*/) const { facets.push_back({{pose.position}, rotate(pose.rotation, kUnitY)}); }
  void operator()(const Box& box) const {
    const TriangleMesh mesh = tessellate({{{box}}}).mesh;
    for (const Triangle& triangle : mesh.triangles) add_triangle(mesh, triangle);
  }
  void add_caps(const Primitive& round) const {
    const TriangleMesh mesh = tessellate({{{round}}}).mesh;
    for (const auto& [a, b, c] : mesh.triangles) {
      const double height = mesh.vertices[a].y;
      if (mesh.vertices[b].y == height && mesh.vertices[c].y == height) add_triangle(mesh, {a, b, c});
    }
  }
  void operator()(const Cylinder& cylinder) const { add_caps(cylinder); }
  void operator()(const Cone& cone) const { add_caps(cone); }
  void operator()(const Hull& part) const {
    const ConvexHull& hull = *part.hull;
    for (std::size_t face = 0; face < hull.face_normals.size(); ++face) {
      add(hull.vertices, hull.face_vertices[face], hull.face_normals[face]);
    }
  }
  void operator()(const Mesh& part) const {
    if (part.animation) return;
    for (const auto& [a, b, c] : part.mesh->triangles) {
      add_triangle(*part.mesh, {a, b, c});
      if (!part.solid) add_triangle(*part.mesh, {a, c, b});
    }
  }
};

// One stage of Sutherland and Hodgman 1974, "Reentrant Polygon Clipping": what is left of a convex polygon on the side
// of the plane through `origin` that `inward` points to.
std::vector<Vec3> clipped(const std::vector<Vec3>& polygon, const Vec3& origin, const Vec3& inward) {
  std::vector<Vec3> kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec3 &from = polygon[i], &to = polygon[(i + 1) % polygon.size()];
    const double before = dot(from - origin, inward), after = dot(to - origin, inward);
    if (before >= 0) kept.push_back(from);
    if ((before >= 0) != (after >= 0)) kept.push_back(from + (to - from) * (before / (before - after)));
  }
  return kept;
}

}  // namespace

std::vector<FlatFace> facets_of(const Shape& shape, const Pose& pose) {
  std::vector<FlatFace> facets;
  for (const Part& part : shape.parts) std::visit(FacetAdder{facets, pose * part.pose}, part.primitive);
  return facets;
}

std::vector<Vec3> shared_polygon(const FlatFace& first, const FlatFace& second, double gap) {
  if (dot(first.normal, second.normal) > -kFacing) return {};
  std::vector<Vec3> polygon = first.corners;
  for (std::size_t i = 0; !second.is_endless() && i < second.corners.size(); ++i) {
    const Vec3 &from = second.corners[i], &to = second.corners[(i + 1) % second.corners.size()];
    polygon = clipped(polygon, from, cross(second.normal, to - from));
  }
  for (Vec3& corner : polygon) {
    const double height = dot(corner - second.corners[0], second.normal);
    if (std::abs(height) > gap) return {};
    corner -= second.normal * (height / 2);
  }
  return polygon;
}

}  // namespace kiln
