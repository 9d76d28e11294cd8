#include "core/liquid/fields.h"

#include "core/liquid/drift.h"
#include "core/liquid/kernel.h"

namespace kiln::liquid {

Fields::Instant Fields::sorted(Particles particles) const {
  Instant instant{std::move(particles)};
  sort_into_cells(instant.particles, kSupport * scene_.liquids->spacing, instant.keys);
  return instant;
}

void Fields::add_kick(Particles particles) {
  constexpr std::size_t kKicks = 4;  // in which the fastest liquid crosses the kernel
  if (kicks_.size() == kKicks) kicks_.pop_front();
  kicks_.push_back(sorted(std::move(particles)));
}

void Fields::set_present(Particles particles, const std::vector<Obstacle>& bodies) {
  present_ = sorted(std::move(particles));
  solids_.emplace(
      scene_, [bodies](const Aabb& /*box*/) { return bodies; }, 1, BodyMemories());
  if (!present_.particles.empty()) solids_->cover(extremes_of(present_.particles).bounds);
}

FieldSample Fields::sample_of(const Instant& instant, const Vec3& point, std::span<const Piece> pieces) const {
  const LiquidScene& scene = *scene_.liquids;
  const auto& [particles, keys] = instant;
  // The line of sight stops just short, so that a point on a wall is seen.
  const auto is_hidden_from = [&](const Particle& from) {
    const Vec3 to = point + normalized_or(from.position - point, {}) * (0.01 * scene.spacing);
    return std::ranges::any_of(pieces, [&](const Piece& piece) {
      return (*solids_)[piece.solid].meets[from.liquid] &&
             entry_into(piece, piece, from.position, to, 1e-4 * scene.spacing);
    });
  };
  FieldSample sum;
  for (unsigned row = 0; row < 9; ++row) {
    const CellKey first = row_beside(cell_key(point * (1 / (kSupport * scene.spacing))), row);
    for (std::size_t i = std::ranges::lower_bound(keys, first) - keys.begin(); i < keys.size() && keys[i] < first + 3;
         ++i) {
      const Particle& particle = particles[i];
      const Vec3 offset = point - particle.position;
      if (length(offset) >= kSupport * scene.spacing || is_hidden_from(particle)) continue;
      const double weight = kernel(Float4{} + static_cast<float>(length(offset) / scene.spacing)).value[0];
      const double density = scene.liquids[particle.liquid].density;
      // The gradient carries each pressure to the point, so that the mean is right at a wall too; but not out into the
      // air.
      const double own = (particle.pressure - particle.stress.full().trace() / 3) * scene.liquids[0].density;
      sum.fill += weight;
      sum.density += weight * density;
      sum.pressure += weight * std::max(own + density * dot(particle.gradient.vec3(), offset), std::min(own, 0.0));
      sum.velocity += particle.velocity.vec3() * weight;
    }
  }
  if (sum.fill == 0) return {};
  return {sum.fill, sum.density / sum.fill, sum.pressure / sum.fill, sum.velocity / sum.fill};
}

FieldSample Fields::at(const Vec3& point) const {
  std::vector<Piece> pieces;
  solids_->find_pieces(grown(Aabb{point, point}, kSupport * scene_.liquids->spacing), pieces);
  FieldSample sample = sample_of(present_, point, pieces);
  if (sample.fill == 0 || kicks_.empty()) return sample;
  sample.pressure = 0;
  for (const Instant& kick : kicks_)
    sample.pressure += sample_of(kick, point, pieces).pressure / static_cast<double>(kicks_.size());
  return sample;
}

}  // namespace kiln::liquid
