#include "core/liquid/inflow.h"

namespace kiln::liquid {

Inflow::Inflow(const LiquidInflow& description, double spacing, std::uint32_t liquid)
    : description_(description), spacing_(spacing), liquid_(liquid) {
  const auto count_along = [&](double size) { return std::max(1, static_cast<int>(std::round(size / spacing))); };
  const int margin = description.round ? 2 : 0;
  const int columns = count_along(description.width) + margin, rows = count_along(description.height) + margin;
  std::vector<Vec3> offsets;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column)
      offsets.push_back({column - (columns - 1) / 2.0, row - (rows - 1) / 2.0, 0});
  }
  if (description.round) {
    // So many of the innermost as give the disc's area.
    std::ranges::stable_sort(offsets, {}, [](const Vec3& offset) { return length_squared(offset); });
    const double area = kPi / 4 * description.width * description.height / square(spacing);
    offsets.resize(std::clamp<std::size_t>(std::llround(area), 1, offsets.size()));
  }
  const Vec3 upward = cross(normalized(description.velocity), description.across);
  for (const Vec3& offset : offsets) {
    sites_.push_back(description.position + (description.across * offset.x + upward * offset.y) * spacing);
    bounds_ = merged(bounds_, sites_.back());
  }
}

// The layers are the middles of slabs, so the first is due once half a spacing has flowed.
Particles Inflow::pour(double time, std::uint64_t& layers) const {
  Particles poured;
  for (;; ++layers) {
    const double due = description_.start + (static_cast<double>(layers) + 0.5) * spacing_ / speed();
    if (due > time || due > description_.end) return poured;
    for (const Vec3& site : sites_)
      poured.push_back({.position = site + description_.velocity * (time - due),
                        .velocity = description_.velocity,
                        .liquid = liquid_});
  }
}

}  // namespace kiln::liquid
