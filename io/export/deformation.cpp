#include "io/export/deformation.h"

#include "core/geometry/mesh_animation.h"
#include "core/geometry/tessellate.h"

namespace kiln {

std::vector<DeformationKey> deformation_keys(const Shape& shape, const Timing& timing) {
  constexpr double kClosest = 0.01;  // samples: keys must stay apart in single precision
  std::vector<double> times;
  for (const Part& part : shape.parts) {
    const auto* mesh = std::get_if<Mesh>(&part.primitive);
    if (mesh != nullptr && mesh->animation)
      times.insert(times.end(), mesh->animation->times.begin(), mesh->animation->times.end());
  }
  if (times.empty()) return {};
  std::ranges::sort(times);

  const std::int64_t last = sample_count(timing) - 1;
  const double start = sample_time(timing, 0).simulation_time, end = sample_time(timing, last).simulation_time;
  std::vector<DeformationKey> keys{{start, 0}};
  if (last == 0) return keys;
  for (const double time : times) {
    const double sample = (time - start) / (end - start) * last;
    if (sample > keys.back().sample + kClosest && sample < last - kClosest) keys.push_back({time, sample});
  }
  keys.push_back({end, 1.0 * last});
  if (std::ssize(keys) <= last) return keys;
  keys.clear();
  for (std::int64_t i = 0; i <= last; ++i) keys.push_back({sample_time(timing, i).simulation_time, 1.0 * i});
  return keys;
}

Shape frozen_at(Shape shape, double time) {
  for (Part& part : shape.parts) {
    auto* mesh = std::get_if<Mesh>(&part.primitive);
    if (mesh == nullptr || !mesh->animation) continue;
    mesh->mesh =
        std::make_shared<TriangleMesh>(TriangleMesh{vertices_at(*mesh->animation, time), mesh->mesh->triangles});
    mesh->animation = nullptr;
  }
  return shape;
}

std::vector<Vec3> vertices_at(const Shape& shape, double time, double plane_half_size) {
  return tessellate(frozen_at(shape, time), {.plane_half_size = plane_half_size}).mesh.vertices;
}

}  // namespace kiln
