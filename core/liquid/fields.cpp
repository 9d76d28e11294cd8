#include "core/liquid/fields.h"

namespace kiln::liquid {

// With substeps of a second, the stencil's pressures are in the particles' unit.
Fields::Fields(Particles particles, const Solids& solids, const LiquidScene& scene)
    : scene_(scene), particles_(std::move(particles)) {
  stencil_.build(particles_, solids, scene, 1);
}

FieldSample Fields::at(const Vec3& point) const {
  const double spacing = scene_.spacing;
  const std::vector<CellKey>& keys = stencil_.keys;
  const CellKey cell = cell_key(point * (1 / (kSupport * spacing)));
  FieldSample sum;
  for (unsigned row = 0; row < 9; ++row) {
    const CellKey first = row_beside(cell, row, 1);
    auto i = static_cast<std::uint32_t>(std::ranges::lower_bound(keys, first) - keys.begin());
    for (; i < keys.size() && keys[i] < first + 3; ++i) {
      const Particle& particle = particles_[i];
      const Vec3 offset = (point - particle.position) / spacing;
      const auto hides = [&](const Contact& wall) { return dot(wall.normal, offset) + wall.distance < -0.01; };
      if (length(offset) >= kSupport || std::ranges::any_of(stencil_.contacts_of(i), hides)) continue;
      const double weight = kernel(Float4{} + static_cast<float>(length(offset))).value[0];
      const double pressure =
          double{particle.pressure} * stencil_.virials[i] - (stencil_.cohesions.empty() ? 0 : stencil_.cohesions[i][3]);
      sum.fill += weight;
      sum.density += weight * stencil_.densities[i] * scene_.liquids[particle.liquid].density;
      sum.pressure += weight * pressure * scene_.liquids[0].density * square(spacing);
      sum.velocity += particle.velocity * weight;
    }
  }
  if (sum.fill == 0) return {};
  return {sum.fill, sum.density / sum.fill, sum.pressure / sum.fill, sum.velocity / sum.fill};
}

}  // namespace kiln::liquid
