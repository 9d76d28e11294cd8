// The material points of a solid, on a cubic lattice in its own frame.
#pragma once

#include <array>
#include <vector>

#include "core/collision/collider.h"

namespace kiln::peridynamics {

using Cell = std::array<int, 3>;

inline constexpr int kHorizon = 3;  // in spacings: the usual choice since Silling and Askari

class Lattice {
 public:
  // The cells of a grid about the middle of `bounds` whose centres are inside the solid.
  Lattice(const Collider& solid, const Aabb& bounds, double spacing);

  double spacing() const { return spacing_; }
  std::size_t size() const { return cells_.size(); }
  const Cell& cell(std::uint32_t point) const { return cells_[point]; }
  Vec3 position(std::uint32_t point) const;

  // The grid is padded, so that no neighbour and no run of lanes leaves it. Points are in the order of their places.
  std::size_t place_count() const { return points_.size(); }
  std::ptrdiff_t offset_of(const Cell& step) const {
    return step[0] * strides_[0] + step[1] * strides_[1] + step[2] * strides_[2];
  }
  std::ptrdiff_t place_of(std::uint32_t point) const { return first_place_ + offset_of(cells_[point]); }
  std::uint32_t neighbour(std::uint32_t point, const Cell& step) const {  // or kNone
    return points_[place_of(point) + offset_of(step)];
  }
  bool is_on_surface(std::uint32_t point) const;

 private:
  double spacing_;
  Vec3 origin_;
  std::array<std::ptrdiff_t, 3> strides_{};  // the longest axis has 1
  std::ptrdiff_t first_place_ = 0;
  std::vector<Cell> cells_;
  std::vector<std::uint32_t> points_;  // by place
};

}  // namespace kiln::peridynamics
