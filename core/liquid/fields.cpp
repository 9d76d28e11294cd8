#include "core/liquid/fields.h"

namespace kiln::liquid {

// With substeps of a second, the stencil's pressures are in the particles' unit.
Fields::Fields(Particles particles, Solids solids, const LiquidScene& scene)
    : scene_(scene), particles_(std::move(particles)), solids_(std::move(solids)) {
  stencil_.build(particles_, solids_, scene, 1);
}

FieldSample Fields::at(const Vec3& point) const {
  const double spacing = scene_.spacing;
  const std::vector<CellKey>& keys = stencil_.keys;
  const CellKey cell = cell_key(point * (1 / (kSupport * spacing)));
  std::vector<Piece> pieces;
  solids_.find_pieces(grown(Aabb{point, point}, kSupport * spacing), pieces);
  // The line of sight stops just short, so that a point on a wall is seen.
  const auto is_hidden_from = [&](const Vec3& from) {
    const Vec3 to = point + normalized_or(from - point, {}) * (0.01 * spacing);
    return std::ranges::any_of(
        pieces, [&](const Piece& piece) { return entry_into(piece, piece, from, to, 1e-4 * spacing).has_value(); });
  };
  FieldSample sum;
  for (unsigned row = 0; row < 9; ++row) {
    const CellKey first = row_beside(cell, row, 1);
    auto i = static_cast<std::uint32_t>(std::ranges::lower_bound(keys, first) - keys.begin());
    for (; i < keys.size() && keys[i] < first + 3; ++i) {
      const Particle& particle = particles_[i];
      const Vec3 offset = (point - particle.position) / spacing;
      if (length(offset) >= kSupport || is_hidden_from(particle.position)) continue;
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
