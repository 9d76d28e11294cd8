#include "core/mesh/nearest_place.h"

#include "core/math/mat3.h"

namespace kiln {
namespace {

Vec3 nearest_weights(const Mat3& corners, const Vec3& point) {
  const Vec3 a = corners.x - point, b = corners.y - point, c = corners.z - point, normal = cross(b - a, c - a);
  const Vec3 areas{dot(cross(b, c), normal), dot(cross(c, a), normal), dot(cross(a, b), normal)};
  if (min_component(areas) > 0) return areas / (areas.x + areas.y + areas.z);
  Vec3 best;
  double least = kInfinity;
  for (int side = 0; side < 3; ++side) {
    const int next = (side + 1) % 3;
    Vec3 weights;
    weights[next] = nearest_share(corners.column(side), corners.column(next), point);
    weights[side] = 1 - weights[next];
    if (const double own = length_squared(corners * weights - point); own < least) {
      least = own;
      best = weights;
    }
  }
  return best;
}

}  // namespace

double nearest_share(const Vec3& from, const Vec3& to, const Vec3& point) {
  const double size = length_squared(to - from);
  return size > 0 ? std::clamp(dot(point - from, to - from) / size, 0.0, 1.0) : 0;
}

NearestPlace nearest_place(const TriangleMesh& mesh, const SurfaceIndex& index, const Vec3& point) {
  NearestPlace place;
  const double rounding = 1e-9 * max_component(abs(point));
  index.for_each_within(point, 1.001 * index.distance(point, kInfinity) + rounding,
                        [&](std::uint32_t triangle, double distance) {
                          if (std::pair(distance, triangle) < std::pair(place.distance, place.triangle))
                            place = {triangle, {}, distance};
                        });
  const auto [a, b, c] = mesh.triangles.at(place.triangle);
  place.weights = nearest_weights({mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]}, point);
  return place;
}

}  // namespace kiln
