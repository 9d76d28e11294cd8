#include "core/liquid/surface/smoothing.h"

#include <numeric>

#include "core/liquid/particle.h"

namespace kiln::liquid {
namespace {

// Flatness is the length of the mean normal within about two spacings. A jet that is six spacings wide has 0.96, and
// the bumps of a calm pool leave over 0.998. The rounds are chosen by eye, from reflections in such a pool.
constexpr int kNormalRounds = 5, kSmoothingRounds = 16;
constexpr float kSharp = 0.6F, kRound = 0.85F, kCurved = 0.985F, kFlat = 0.997F;

// Rounded edges take up to this share of the volume. To put that back would only lift what is flat above its true
// level.
constexpr double kRoundedOff = 0.019;
constexpr double kLongestOffset = 0.12;  // in spacings, at a time

// For each vertex, the far edges of its triangles.
class Fans {
 public:
  explicit Fans(const TriangleMesh& mesh) : starts_(mesh.vertices.size() + 2), edges_(3 * mesh.triangles.size()) {
    for (const Triangle& triangle : mesh.triangles) {
      for (const std::uint32_t corner : triangle) ++starts_[corner + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Triangle& triangle : mesh.triangles) {
      for (int k = 0; k < 3; ++k) edges_[starts_[triangle[k] + 1]++] = {triangle[(k + 1) % 3], triangle[(k + 2) % 3]};
    }
  }

  std::span<const std::array<std::uint32_t, 2>> of(std::size_t vertex) const {
    return std::span(edges_).subspan(starts_[vertex], starts_[vertex + 1] - starts_[vertex]);
  }

  double mean_squared_edge(std::size_t vertex, const std::vector<Vec3>& places) const {
    double sum = 0;
    for (const auto& [other, next] : of(vertex)) sum += length_squared(places[other] - places[vertex]);
    return sum / static_cast<double>(of(vertex).size());
  }

  Vec3 mean_around(std::size_t vertex, const std::vector<Vec3>& values) const {
    Vec3 sum;
    for (const auto& [other, next] : of(vertex)) sum += values[other];
    return sum / static_cast<double>(of(vertex).size());
  }

  // The gradient of the mesh's volume.
  Vec3 area_at(std::size_t vertex, const std::vector<Vec3>& places) const {
    Vec3 sum;
    for (const auto& [other, next] : of(vertex))
      sum += cross(places[other] - places[vertex], places[next] - places[vertex]);
    return sum / 6;
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<std::array<std::uint32_t, 2>> edges_;
};

// Replaces each value with next(vertex), all at once.
template <class Value, class Next>
void update_all(std::vector<Value>& values, const Next& next) {
  std::vector<Value> updated(values.size());
  parallel_for(values.size(), 4 * kChunk, [&](std::size_t v) { updated[v] = next(v); });
  values.swap(updated);
}

// Within about two spacings.
std::vector<Vec3> mean_normals(const Fans& fans, const std::vector<Vec3>& places) {
  std::vector<Vec3> normals(places.size());
  update_all(normals, [&](std::size_t v) { return normalized_or(fans.area_at(v, places), {}); });
  for (int round = 0; round < kNormalRounds; ++round)
    update_all(normals, [&](std::size_t v) { return (normals[v] + fans.mean_around(v, normals) * 3) / 4; });
  return normals;
}

// Where it is flat, each vertex goes toward the mean of its neighbours. That would shrink what is round, so there it
// goes toward their mean curvature instead.
void smooth(const Fans& fans, const std::vector<Vec3>& normals, const std::vector<float>& flatness,
            std::vector<Vec3>& places) {
  std::vector<double> reaches(places.size()), curvatures(places.size());
  std::vector<Vec3> directions(places.size());
  update_all(reaches, [&](std::size_t v) { return fans.mean_squared_edge(v, places); });
  update_all(directions, [&](std::size_t v) { return normalized_or(normals[v], {}); });
  for (int round = 0; round < kSmoothingRounds; ++round) {
    update_all(curvatures,
               [&](std::size_t v) { return dot(directions[v], fans.mean_around(v, places) - places[v]) / reaches[v]; });
    parallel_for(places.size(), 4 * kChunk, [&](std::size_t v) {
      const double roundness = ramp(static_cast<float>(length(normals[v])), kSharp, kRound);
      double kept = 0, reach = 0;
      for (const auto& [other, next] : fans.of(v)) {
        kept += curvatures[other] * reaches[other];
        reach += reaches[other];
      }
      // What is flat beside an edge must not rise to meet that one's curvature.
      const double own = curvatures[v], change = own - (1 - flatness[v]) * kept / reach;
      places[v] +=
          directions[v] * (0.6 * roundness * reaches[v] * std::clamp(change, std::min(own, 0.0), std::max(own, 0.0)));
    });
  }
}

// By Newton's method.
void restore_volume(const Fans& fans, double volume, double spacing, const WallPlanes& walls,
                    std::vector<Vec3>& places) {
  std::vector<Vec3> directions(places.size());
  std::vector<std::uint8_t> on_wall = walls.keep_clear(places);
  for (int round = 0; round < 3; ++round) {
    const Vec3 sums = sum_over_chunks(places.size(), [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
      Vec3 own;
      for (std::size_t v = begin; v < end; ++v) {
        const Vec3 area = fans.area_at(v, places);
        directions[v] = on_wall[v] != 0 ? Vec3{} : normalized_or(area, {});
        own += {dot(area, places[v] - places[0]) / 3, dot(area, directions[v]), 0};
      }
      return own;
    });
    const double lack = std::clamp(sums.x, (1 - kRoundedOff) * volume, volume) - sums.x;
    if (lack == 0 || !(sums.y > 0)) return;
    const double move = std::clamp(lack / sums.y, -kLongestOffset * spacing, kLongestOffset * spacing);
    parallel_for(places.size(), 16 * kChunk, [&](std::size_t v) { places[v] += directions[v] * move; });
    on_wall = walls.keep_clear(places);
  }
}

}  // namespace

void smooth_to_volume(TriangleMesh& mesh, double volume, double spacing, const WallPlanes& walls) {
  if (mesh.vertices.empty()) return;
  const Fans fans(mesh);
  const std::vector<Vec3> normals = mean_normals(fans, mesh.vertices);
  std::vector<float> flatness(normals.size());
  update_all(flatness, [&](std::size_t v) { return ramp(static_cast<float>(length(normals[v])), kCurved, kFlat); });
  smooth(fans, normals, flatness, mesh.vertices);
  restore_volume(fans, volume, spacing, walls, mesh.vertices);
}

}  // namespace kiln::liquid
