// The dihedral angles of a sheet, and their gradients.
#pragma once

#include "core/deformable/elastic/coloured_chunks.h"
#include "core/deformable/elastic/lanes.h"
#include "core/geometry/flexible_mesh.h"

namespace kiln {

// Each hinge bears a moment that is linear in its own strain and those of the four that share a triangle with it.
class Hinges {
 public:
  Hinges() = default;
  // Each is an edge, then its wings.
  Hinges(std::span<const Tetrahedron> hinges, std::span<const Vec3> rest, bool rests_flat);

  void add_stiffness(std::uint32_t hinge, std::uint32_t other, double stiffness);

  // Notes the strains that a step begins with, and returns their energy.
  double begin(std::span<const Vec3> points);

  // Measures them beyond the `retained` share of those, and adds the gradient of the energy times `stiffer`.
  void add_gradient(std::span<const Vec3> points, double retained, double stiffer, Vec3* gradient);

  std::size_t size() const { return creased_.size(); }  // with spares
  Tetrahedron points(std::uint32_t hinge) const {
    const std::array<LaneIndices, 4>& all = packs_[hinge / 4].points;
    return {all[0][hinge % 4], all[1][hinge % 4], all[2][hinge % 4], all[3][hinge % 4]};
  }
  double stiffness(std::uint32_t hinge) const {
    return packs_[hinge / 4].stiffness[hinge % 4];
  }  // against its own strain
  double rest_angle(std::uint32_t hinge) const { return packs_[hinge / 4].rest_angle[hinge % 4]; }

  // These are as last measured: at first, at rest.
  std::array<Vec3, 4> slopes(std::uint32_t hinge) const;  // of its angle, by point
  // Their sizes along the normal, if it were unfolded.
  std::array<double, 4> flat_slopes(std::uint32_t hinge) const;
  // Why those are nothing like a flat sheet's, if they are not.
  enum Crease : std::uint8_t { kFolded = 1, kCrushed = 2 };
  std::uint8_t creases(std::uint32_t hinge) const { return creased_[hinge]; }

 private:
  // Four hinges. Spare lanes have no stiffness.
  struct Pack {
    std::array<LaneIndices, 4> points{};
    std::array<LaneIndices, 4> others{};
    std::array<Lanes, 4> other_stiffness;
    Lanes stiffness, rest_angle, start_strain;
    Lanes least_normal;      // squared; it keeps the forces of a crushed triangle finite
    LaneVec3 on_a, on_b;     // the slopes by the wings
    Lanes along_a, along_b;  // where each wing is along the edge
  };

  void measure(std::size_t begin, std::size_t end, std::span<const Vec3> points, double retained);
  Lanes moments(std::size_t pack) const;
  double keep_strains(std::size_t begin, std::size_t end);
  void add_moments(std::size_t begin, std::size_t end, double stiffer, Vec3* gradient) const;
  void measure_all(std::span<const Vec3> points, double retained);

  std::vector<Pack> packs_;
  std::vector<Lanes> strains_;  // by pack
  std::vector<std::uint8_t> creased_;
  ColouredChunks chunks_;
};

}  // namespace kiln
