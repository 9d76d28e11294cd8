#include "io/export/observer/view.h"

namespace kiln {

std::vector<Vec3> seen_normals(const FaceSet& faces, const std::vector<Vec3>& vertices) {
  std::vector<Vec3> normals(vertices.size());
  for (const Triangle& triangle : faces.triangles) {
    const auto [a, b, c] = triangle;
    const Vec3 area = cross(vertices[b] - vertices[a], vertices[c] - vertices[a]);
    for (const std::uint32_t vertex : triangle) normals[faces.welds[vertex]] += area;
  }
  for (std::size_t i = 0; i < normals.size(); ++i)
    normals[i] = faces.welds[i] == i ? normalized_or(normals[i], kUnitY) : normals[faces.welds[i]];
  return normals;
}

Quat camera_rotation(const Vec3& heading, UpAxis up) {
  const Vec3 right = normalized_or(cross(heading, up == UpAxis::kY ? kUnitY : kUnitZ), kUnitX);
  return to_quat(Mat3{right, cross(right, heading), -heading});
}

}  // namespace kiln
