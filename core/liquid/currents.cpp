#include "core/liquid/currents.h"

namespace kiln::liquid {

// A surface churns as far as it is strained faster than gravity can smooth one particle. The ramp is chosen by eye:
// a falling stream is below it, and a breaking wave near its top.
Current current_of(const SceneDescription& scene, const Particles& awake, const SleepingPools& sleeping,
                   const Stencil* stencil, double span) {
  const LiquidScene& own = *scene.liquids;
  const double smoothing = span * std::sqrt((length(scene.gravity) + 1e-300) / own.spacing);
  Current current{std::vector<CurrentGrid>(own.liquids.size())};
  for (std::uint32_t index = 0; index < own.liquids.size(); ++index) {
    const LiquidDescription& liquid = own.liquids[index];
    std::vector<Vec3> places;
    std::vector<CurrentSample> samples;
    const auto add = [&](const Particles& particles) {
      for (const Particle& one : particles) {
        if (one.liquid != index || one.inflow != kNone) continue;
        places.push_back(one.position);
        samples.push_back({1, one.velocity.vec3(), one.acceleration.vec3()});
      }
    };
    add(awake);
    for (const SleepingPool& pool : sleeping.pools) add(pool.particles);
    current.liquids[index].set(own.spacing, places, samples);
    for (std::size_t i = 0; i < awake.size() && stencil != nullptr && !liquid.is_granular(); ++i) {
      if (awake[i].liquid != index || awake[i].inflow != kNone) continue;
      const double strength = stencil->exposures[i] * ramp(stencil->densities[i], 0.5F, 0.7F) *
                              ramp(static_cast<float>(std::min(stencil->strain_rates[i] / smoothing, 1e6)), 0.8F, 3);
      if (strength > 0)
        current.liquids[index].churns.push_back({awake[i].position, awake[i].velocity.vec3(), strength});
    }
  }
  return current;
}

}  // namespace kiln::liquid
