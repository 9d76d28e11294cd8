#include "core/peridynamics/lattice.h"

#include "core/collision/solid_spans.h"

namespace kiln::peridynamics {
namespace {

constexpr int kLanePadding = 8;

double count_along(double extent, double spacing) { return std::max(1.0, std::round(extent / spacing)); }

}  // namespace

Lattice::Lattice(const Collider& solid, const Aabb& bounds, double spacing) : spacing_(spacing) {
  const int along = largest_axis(bounds.size()), across = (along + 1) % 3, up = (along + 2) % 3;
  Cell counts;
  for (int axis = 0; axis < 3; ++axis) {
    counts[axis] = static_cast<int>(count_along(bounds.size()[axis], spacing));
    origin_[axis] = bounds.centre()[axis] - spacing * (counts[axis] - 1) / 2;
  }
  strides_[along] = 1;
  strides_[across] = counts[along] + 2 * kHorizon + kLanePadding;
  strides_[up] = strides_[across] * (counts[across] + 2 * kHorizon);
  first_place_ = offset_of({kHorizon, kHorizon, kHorizon});
  points_.assign(strides_[up] * (counts[up] + 2 * kHorizon), kNone);

  Cell cell{};
  for (cell[up] = 0; cell[up] < counts[up]; ++cell[up]) {
    for (cell[across] = 0; cell[across] < counts[across]; ++cell[across]) {
      Vec3 start = origin_ + Vec3{1.0 * cell[0], 1.0 * cell[1], 1.0 * cell[2]} * spacing;
      start[along] = origin_[along] - 2 * spacing;
      for (const SolidSpan& span : solid_spans(solid, Ray(start, kIdentity.column(along)))) {
        const int end = std::min(counts[along], static_cast<int>(std::ceil(span.to / spacing)) - 2);
        for (cell[along] = std::max(0, static_cast<int>(std::ceil(span.from / spacing)) - 2); cell[along] < end;
             ++cell[along]) {
          points_[first_place_ + offset_of(cell)] = cells_.size();
          cells_.push_back(cell);
        }
      }
    }
  }
}

Vec3 Lattice::position(std::uint32_t point) const {
  const auto [x, y, z] = cells_[point];
  return origin_ + Vec3{1.0 * x, 1.0 * y, 1.0 * z} * spacing_;
}

bool Lattice::is_on_surface(std::uint32_t point) const {
  const std::ptrdiff_t place = place_of(point);
  return std::ranges::any_of(strides_, [&](std::ptrdiff_t stride) {
    return points_[place - stride] == kNone || points_[place + stride] == kNone;
  });
}

}  // namespace kiln::peridynamics
