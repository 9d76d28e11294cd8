#include "core/deformable/elastic/hinges.h"

namespace kiln {
namespace {

constexpr double kLeastNormal = 1.0 / 400;  // of the square of a triangle's area at rest
// A flat sheet's Hessian understates that of a hinge by more than half beyond these: an angle, and such a square.
constexpr double kCreasedAngle = 2, kCreasedNormal = 0.45;

}  // namespace

KILN_HOT void Hinges::measure(std::size_t begin, std::size_t end, std::span<const Vec3> points, double retained) {
  for (std::size_t p = begin; p < end; ++p) {
    Pack& pack = packs_[p];
    const LaneVec3 origin = gathered(points, pack.points[0]), edge = gathered(points, pack.points[1]) - origin;
    const LaneVec3 wing_a = gathered(points, pack.points[2]) - origin;
    const LaneVec3 wing_b = gathered(points, pack.points[3]) - origin;
    const LaneVec3 normal_a = cross(edge, wing_a), normal_b = cross(wing_b, edge);
    const Lanes edge_size = max(dot(edge, edge), 1e-300), backward = -roots(edge_size), along = reciprocal(edge_size);
    const Lanes size_a = dot(normal_a, normal_a), size_b = dot(normal_b, normal_b);
    const Lanes angle = angles_of(dot(normal_a, wing_b) * backward, dot(normal_a, normal_b));
    strains_[p] = angle - pack.rest_angle - pack.start_strain * retained;
    pack.on_a = normal_a * (backward / max(size_a, pack.least_normal));
    pack.on_b = normal_b * (backward / max(size_b, pack.least_normal));
    pack.along_a = dot(wing_a, edge) * along;
    pack.along_b = dot(wing_b, edge) * along;
    const Lanes room = min(size_a, size_b) - pack.least_normal * (kCreasedNormal / kLeastNormal), bend = abs(angle);
    for (int lane = 0; lane < 4; ++lane)
      creased_[4 * p + lane] = (bend[lane] > kCreasedAngle ? kFolded : 0) | (room[lane] < 0 ? kCrushed : 0);
  }
}

void Hinges::measure_all(std::span<const Vec3> points, double retained) {
  parallel_chunks(packs_.size(), ColouredChunks::kSize, [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
    measure(begin, end, points, retained);
  });
}

Hinges::Hinges(std::span<const Tetrahedron> hinges, std::span<const Vec3> rest, bool rests_flat)
    : packs_(chunk_count(hinges.size(), 4)), strains_(packs_.size()), creased_(4 * packs_.size()) {
  for (std::uint32_t h = 0; h < creased_.size(); ++h) {
    const Tetrahedron& at = hinges[std::min<std::size_t>(h, hinges.size() - 1)];
    Pack& pack = packs_[h / 4];
    for (int k = 0; k < 4; ++k) {
      pack.points[k][h % 4] = at[k];
      pack.others[k][h % 4] = h;
    }
    const double least = std::min(area_of(rest, at[0], at[1], at[2]), area_of(rest, at[0], at[1], at[3]));
    pack.least_normal.lanes[h % 4] = kLeastNormal * square(2 * least);
  }
  chunks_ = ColouredChunks(packs_, rest.size());
  measure_all(rest, 0);
  for (std::size_t p = 0; p < packs_.size() && !rests_flat; ++p) packs_[p].rest_angle = strains_[p];
}

void Hinges::add_stiffness(std::uint32_t hinge, std::uint32_t other, double stiffness) {
  Pack& pack = packs_[hinge / 4];
  const std::uint32_t lane = hinge % 4;
  if (other == hinge) {
    pack.stiffness.lanes[lane] += stiffness;
    return;
  }
  int free = 0;
  while (pack.others[free][lane] != hinge) ++free;
  pack.others[free][lane] = other;
  pack.other_stiffness[free].lanes[lane] = stiffness;
}

KILN_INLINE Lanes Hinges::moments(std::size_t p) const {
  const Pack& pack = packs_[p];
  const auto strain = [&](std::uint32_t hinge) { return strains_[hinge / 4][hinge % 4]; };
  Lanes sum = pack.stiffness * strains_[p];
#pragma GCC unroll 4
  for (int k = 0; k < 4; ++k) {
    const auto [a, b, c, d] = pack.others[k];
    sum += pack.other_stiffness[k] * Lanes{Lanes::Double4{strain(a), strain(b), strain(c), strain(d)}};
  }
  return sum;
}

KILN_HOT double Hinges::keep_strains(std::size_t begin, std::size_t end) {
  Lanes energy;
  for (std::size_t p = begin; p < end; ++p) energy += moments(p) * (packs_[p].start_strain = strains_[p]);
  return sum_of_four(energy) / 2;
}

double Hinges::begin(std::span<const Vec3> points) {
  measure_all(points, 0);
  return sum_over_packs(packs_.size(), [&](std::size_t begin, std::size_t end) { return keep_strains(begin, end); });
}

KILN_HOT void Hinges::add_moments(std::size_t begin, std::size_t end, double stiffer, Vec3* gradient) const {
  for (std::size_t p = begin; p < end; ++p) {
    const Pack& pack = packs_[p];
    const Lanes moment = moments(p) * stiffer;
    const LaneVec3 a = pack.on_a * moment, b = pack.on_b * moment, near = a * pack.along_a + b * pack.along_b;
    scatter_add(gradient, pack.points[0], near - a - b);
    scatter_add(gradient, pack.points[1], LaneVec3{} - near);
    scatter_add(gradient, pack.points[2], a);
    scatter_add(gradient, pack.points[3], b);
  }
}

void Hinges::add_gradient(std::span<const Vec3> points, double retained, double stiffer, Vec3* gradient) {
  measure_all(points, retained);
  chunks_.run([&](std::size_t begin, std::size_t end) { add_moments(begin, end, stiffer, gradient); });
}

std::array<Vec3, 4> Hinges::slopes(std::uint32_t hinge) const {
  const Pack& pack = packs_[hinge / 4];
  const auto lane = static_cast<int>(hinge % 4);
  const Vec3 a = pack.on_a.in_lane(lane), b = pack.on_b.in_lane(lane);
  const Vec3 near = a * pack.along_a[lane] + b * pack.along_b[lane];
  return {near - a - b, -near, a, b};
}

std::array<double, 4> Hinges::flat_slopes(std::uint32_t hinge) const {
  const Pack& pack = packs_[hinge / 4];
  const auto lane = static_cast<int>(hinge % 4);
  const double a = length(pack.on_a.in_lane(lane)), b = length(pack.on_b.in_lane(lane));
  const double near = a * pack.along_a[lane] + b * pack.along_b[lane];
  return {near - a - b, -near, a, b};
}

}  // namespace kiln
