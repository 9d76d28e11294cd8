#include "core/liquid/kick/surface_tension.h"

namespace kiln::liquid {
namespace {

// Wider than the links' own weights, for means that reach as far as the links do.
float spread_of(Float4 toward) { return std::max(1 - dot3(toward, toward) / (kSupport * kSupport), 0.0F); }

template <class Value, class Find>
std::vector<Value> for_particles(const Stencil& stencil, const Find& find) {
  std::vector<Value> values(stencil.size());
  parallel_for(stencil.size(), kChunk, [&](std::size_t i) { values[i] = find(i); });
  return values;
}

// Toward the lesser tension, and in the last lane how much of a surface there is.
std::vector<Float4> find_normals(const Stencil& stencil, const std::vector<float>& strengths) {
  const auto rough = for_particles<Float4>(stencil, [&](std::size_t i) {
    Float4 sum = stencil.gaps[i] * kXyz * (stencil.exposures[i] * strengths[i]);
    stencil.links.for_each(i, [&](std::uint32_t j, float weight) {
      sum += stencil.offset(i, j) * (weight * (strengths[i] - strengths[j]));
    });
    return sum;
  });
  return for_particles<Float4>(stencil, [&](std::size_t i) {
    const float size = length3(rough[i]);
    if (size == 0) return Float4{};
    Float4 sum = rough[i];
    stencil.links.for_each(i, [&](std::uint32_t j, float weight) {
      if (weight > 0 && dot3(rough[i], rough[j]) > 0) sum += rough[j] * spread_of(stencil.offset(i, j));
    });
    return sum / length3(sum) + Float4{0, 0, 0, size};
  });
}

// The divergence of the normals, by least squares along the surface.
float curvature_at(std::size_t i, const Stencil& stencil, const std::vector<Float4>& normals) {
  constexpr float kSharpest = 3.2F;  // of a ball with one particle's volume
  const Float4 own = normals[i];
  if (own[3] == 0) return 0;
  float turn = 0, reach = 1e-3F * own[3];
  stencil.links.for_each(i, [&](std::uint32_t j, float weight) {
    if (weight == 0) return;
    const Float4 toward = stencil.offset(i, j), along = toward - own * dot3(toward, own);
    const float share = spread_of(toward) * normals[j][3] * std::max(dot3(own, normals[j]) + 0.5F, 0.0F);
    turn += share * dot3(normals[j] - own, along);
    reach += share * dot3(along, along);
  });
  return std::clamp(2 * turn / reach, -kSharpest, kSharpest);
}

// Its noise would keep a drop trembling, and much smoothing would make ripples too slow. This is a chosen trade.
float smoothed(std::size_t i, const Stencil& stencil, const std::vector<Float4>& normals,
               const std::vector<float>& curvatures) {
  if (normals[i][3] == 0) return 0;
  float difference = 0, shares = normals[i][3];
  stencil.links.for_each(i, [&](std::uint32_t j, float weight) {
    const float share = weight > 0 ? spread_of(stencil.offset(i, j)) * normals[j][3] : 0;
    difference += share * (curvatures[i] - curvatures[j]);
    shares += share;
  });
  return curvatures[i] - 0.3F * difference / shares;
}

}  // namespace

void find_tensions(const Stencil& stencil, const std::vector<float>& strengths, std::vector<Float4>& tensions) {
  const std::vector<Float4> normals = find_normals(stencil, strengths);
  const auto rough = for_particles<float>(stencil, [&](std::size_t i) { return curvature_at(i, stencil, normals); });
  const auto curvatures =
      for_particles<float>(stencil, [&](std::size_t i) { return smoothed(i, stencil, normals, rough); });
  tensions = for_particles<Float4>(stencil, [&](std::size_t i) {
    const float to_air = strengths[i] * curvatures[i] / stencil.masses[i], exposure = stencil.exposures[i];
    Float4 sum = stencil.gaps[i] * Float4{exposure, exposure, exposure, 1} * to_air;
    stencil.links.for_each(i, [&](std::uint32_t j, float weight) {
      const float jump =
          (curvatures[i] + curvatures[j]) * (strengths[j] - strengths[i]) / (stencil.masses[i] + stencil.masses[j]);
      sum -= (stencil.offset(i, j) / 2 + Float4{0, 0, 0, 1}) * (weight * jump);
    });
    return sum;
  });
}

}  // namespace kiln::liquid
