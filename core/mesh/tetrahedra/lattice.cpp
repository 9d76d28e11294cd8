#include "core/mesh/tetrahedra/lattice.h"

namespace kiln {
namespace {

// The corners of a cell have a bit for each axis.
constexpr Tetrahedron kCellCut[5] = {{0, 1, 2, 4}, {3, 2, 1, 7}, {5, 1, 4, 7}, {6, 4, 2, 7}, {1, 2, 4, 7}};

}  // namespace

Vec3 Lattice::counts_for(const Aabb& bounds, double cell_size) {
  const Vec3 cells = bounds.size() / cell_size;
  return max({std::round(cells.x), std::round(cells.y), std::round(cells.z)}, splat(1));
}

Lattice::Lattice(const Aabb& bounds, double cell_size) : bounds_(bounds) {
  const Vec3 counts = counts_for(bounds, cell_size);
  for (int axis = 0; axis < 3; ++axis) counts_[axis] = static_cast<std::uint32_t>(counts[axis]);
}

Lattice::Steps Lattice::steps_to(std::uint32_t point) const {
  const std::uint32_t row = point / (counts_[0] + 1);
  return {point % (counts_[0] + 1), row % (counts_[1] + 1), row / (counts_[1] + 1)};
}

Vec3 Lattice::position(std::uint32_t point) const {
  const Steps steps = steps_to(point);
  const Vec3 share = over({1.0 * steps[0], 1.0 * steps[1], 1.0 * steps[2]}, counts_for_axes());
  return times(bounds_.low, splat(1) - share) + times(bounds_.high, share);
}

Tetrahedron Lattice::tetrahedron(std::uint32_t index) const {
  const std::uint32_t row = index / 5 / counts_[0];
  const std::uint32_t x = index / 5 % counts_[0], y = row % counts_[1], z = row / counts_[1];
  const std::uint32_t mirror = (x + y + z) % 2;
  Tetrahedron points = kCellCut[index % 5];
  for (std::uint32_t& point : points) {
    const std::uint32_t corner = point ^ mirror;
    point = ((z + (corner >> 2)) * (counts_[1] + 1) + y + (corner >> 1 & 1)) * (counts_[0] + 1) + x + (corner & 1);
  }
  if (mirror != 0) std::swap(points[0], points[1]);
  return points;
}

TetrahedronCorners Lattice::corners(std::uint32_t index) const {
  const auto [a, b, c, d] = tetrahedron(index);
  return {position(a), position(b), position(c), position(d)};
}

std::uint32_t Lattice::tetrahedron_at(const Vec3& place) const {
  const Vec3 along = min(max(over(place - bounds_.low, cell()), {}), counts_for_axes() - splat(0.5));
  const std::uint32_t first = 5 * cell_at({static_cast<std::uint32_t>(along.x), static_cast<std::uint32_t>(along.y),
                                           static_cast<std::uint32_t>(along.z)});
  for (std::uint32_t index = first; index < first + 4; ++index) {
    if (std::ranges::min(weights_in(corners(index), place)) >= 0) return index;
  }
  return first + 4;
}

std::vector<std::uint32_t> Lattice::tetrahedra_around(std::uint32_t point) const {
  const Steps steps = steps_to(point);
  std::vector<std::uint32_t> around;
  for (std::uint32_t corner = 0; corner < 8; ++corner) {
    const Steps cell{steps[0] - (corner & 1), steps[1] - (corner >> 1 & 1), steps[2] - (corner >> 2)};
    if (cell[0] >= counts_[0] || cell[1] >= counts_[1] || cell[2] >= counts_[2]) continue;  // below 0 wraps round
    for (std::uint32_t index = 5 * cell_at(cell); index < 5 * cell_at(cell) + 5; ++index) {
      if (std::ranges::count(tetrahedron(index), point) > 0) around.push_back(index);
    }
  }
  return around;
}

}  // namespace kiln
