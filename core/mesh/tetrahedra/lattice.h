#pragma once

#include "core/mesh/tetrahedra/solid_mesh.h"

namespace kiln {

// A box of equal cells, each cut into five tetrahedra: four at corners, around one in the middle. Neighbouring cells
// mirror each other, so that their faces match. Tetrahedron t is in cell t / 5.
class Lattice {
 public:
  static Vec3 counts_for(const Aabb& bounds, double cell_size);
  Lattice(const Aabb& bounds, double cell_size);

  Vec3 cell() const { return over(bounds_.size(), counts_for_axes()); }
  std::uint32_t cells() const { return counts_[0] * counts_[1] * counts_[2]; }
  std::uint32_t points() const { return (counts_[0] + 1) * (counts_[1] + 1) * (counts_[2] + 1); }

  Vec3 position(std::uint32_t point) const;
  Tetrahedron tetrahedron(std::uint32_t index) const;
  TetrahedronCorners corners(std::uint32_t index) const;
  std::uint32_t tetrahedron_at(const Vec3& place) const;  // or a near one, outside the box
  std::vector<std::uint32_t> tetrahedra_around(std::uint32_t point) const;

 private:
  using Steps = std::array<std::uint32_t, 3>;

  Vec3 counts_for_axes() const { return {1.0 * counts_[0], 1.0 * counts_[1], 1.0 * counts_[2]}; }
  Steps steps_to(std::uint32_t point) const;
  std::uint32_t cell_at(const Steps& steps) const { return (steps[2] * counts_[1] + steps[1]) * counts_[0] + steps[0]; }

  Aabb bounds_;
  Steps counts_{};
};

}  // namespace kiln
