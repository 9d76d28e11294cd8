#include "core/liquid/kick/hyperviscosity.h"

#include "core/base/cpu_clones.h"

namespace kiln::liquid {
namespace {

// These are chosen as a trade between a calm surface and fine eddies. Sand needs little, since its friction damps it.
constexpr float kForShaking = 0.35F, kForStrain = 0.2F, kShareOfSand = 0.2F;
constexpr float kStrongestFilter = 0.15F;  // a particle's weights add up to about 4.4, so more would overshoot

KILN_HOT void filter(const Stencil& stencil, const float* strengths, std::size_t begin, std::size_t end, Float4* flow) {
  const Tensor* gradients = stencil.velocity_gradients.data();
  const Float4* velocities = stencil.velocities.data();
  for (std::size_t i = begin; i < end; ++i) {
    const Tensor own = gradients[i];
    const Float4 velocity = velocities[i], strength = Float4{} + strengths[i];
    Float4 sum{}, reach{};
    for (const NeighbourBlock& block : stencil.links.of(i)) {
      const Float4 weights = block.weights * lane_min(strength, gather(strengths, block.others));
#pragma GCC unroll 4
      for (int lane = 0; lane < 4; ++lane) {
        const auto other = static_cast<std::size_t>(block.others[lane]);
        const Float4 half = stencil.offset(i, other) * 0.5F;
        sum += (velocities[other] - velocity - gradients[other] * half) * weights[lane];
        reach += half * weights[lane];
      }
    }
    flow[i] = velocity + (sum - own * reach) / stencil.masses[i];
  }
}

}  // namespace

void Hyperviscosity::apply(const Stencil& stencil, float shaking, const std::vector<std::uint8_t>& is_granular,
                           std::vector<Float4>& flow) {
  strengths_.resize(stencil.size());
  flow.resize(stencil.size());
  parallel_for(stencil.size(), 8 * kChunk, [&](std::size_t i) {
    const float strength = std::min(
        (kForShaking * shaking + kForStrain * stencil.strain_rates[i]) * (is_granular[i] != 0 ? kShareOfSand : 1),
        kStrongestFilter);
    strengths_[i] = strength * stencil.masses[i] / std::max(stencil.densities[i], 1.0F);
  });
  parallel_chunks(stencil.size(), kChunk, [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
    filter(stencil, strengths_.data(), begin, end, flow.data());
  });
}

}  // namespace kiln::liquid
