#include "core/liquid/inflow.h"

#include "core/base/random.h"
#include "core/math/elementary.h"

namespace kiln::liquid {
namespace {

constexpr double kGoldenAngle = 2.399963229728653;
constexpr double kPhaseStep = 0.7548776662466927;  // the inverse of the plastic number, whose multiples spread evenly

// In spacings. A disc has so many as give its area, set as a sunflower's seeds are.
std::vector<Vec3> offsets_in(const LiquidInflow& opening, double spacing) {
  const auto count_of = [](double size) { return std::max(1, static_cast<int>(std::round(size))); };
  std::vector<Vec3> offsets;
  if (opening.round) {
    const int count = count_of(kPi / 4 * square(opening.width / spacing));
    for (int k = 0; k < count; ++k) {
      const double radius = count == 1 ? 0 : std::sqrt((k + 0.5) / kPi);
      offsets.push_back(Vec3{math::cos(kGoldenAngle * k), math::sin(kGoldenAngle * k), 0} * radius);
    }
    return offsets;
  }
  const int columns = count_of(opening.width / spacing), rows = count_of(opening.height / spacing);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column)
      offsets.push_back({column - (columns - 1) / 2.0, row - (rows - 1) / 2.0, 0});
  }
  return offsets;
}

// In spacings. Without it the stream would repeat itself with every spacing, and show ribs.
Vec3 jitter_of(std::size_t site, std::int64_t turn) {
  constexpr double kJitter = 0.08;
  RandomStream draws(site, static_cast<std::uint64_t>(turn));
  return {draws.between(-kJitter, kJitter), draws.between(-kJitter, kJitter), draws.between(-kJitter, kJitter)};
}

}  // namespace

Inflow::Inflow(const LiquidInflow& description, double spacing, std::uint32_t liquid)
    : description_(description), spacing_(spacing), liquid_(liquid) {
  const Vec3 upward = cross(normalized(description.velocity), description.across);
  for (const Vec3& offset : offsets_in(description, spacing)) {
    sites_.push_back(description.position + (description.across * offset.x + upward * offset.y) * spacing);
    bounds_ = merged(bounds_, sites_.back());
  }
  bounds_ = grown(bounds_, 2 * spacing);
}

Particles Inflow::pour(double last_time, double time) const {
  const double period = spacing_ / speed();
  const auto count_by = [&](double moment, double phase) {
    const double flowed = (std::min(moment + lead(), description_.end) - description_.start) / period;
    return static_cast<std::int64_t>(std::max(std::ceil(flowed - phase), 0.0));
  };
  Particles poured;
  const Float3 velocity = to_float3(description_.velocity);
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    const double turns = 0.5 + kPhaseStep * static_cast<double>(site), phase = turns - std::floor(turns);
    for (std::int64_t k = count_by(last_time, phase); k < count_by(time, phase); ++k) {
      const double due = description_.start + (static_cast<double>(k) + phase) * period;
      poured.push_back({.position = sites_[site] + description_.velocity * (time - due) + jitter_of(site, k) * spacing_,
                        .velocity = velocity,
                        .drift = velocity,
                        .liquid = liquid_});
    }
  }
  return poured;
}

}  // namespace kiln::liquid
