#include "core/geometry/mesh_animation.h"

namespace kiln {

std::vector<Vec3> vertices_at(const MeshAnimation& animation, double time) {
  const std::vector<double>& times = animation.times;
  const std::size_t next = std::upper_bound(times.begin(), times.end(), time) - times.begin();
  std::vector<Vec3> vertices = animation.vertices[next == 0 ? 0 : next - 1];
  if (next == 0 || next == times.size()) return vertices;
  const double share = (time - times[next - 1]) / (times[next] - times[next - 1]);
  for (std::size_t v = 0; v < vertices.size(); ++v) vertices[v] += (animation.vertices[next][v] - vertices[v]) * share;
  return vertices;
}

}  // namespace kiln
