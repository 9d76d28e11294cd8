#pragma once

#include "core/base/inline_vector.h"
#include "core/deformable/elastic/elastic.h"

namespace kiln {

// Linear finite elements of the fixed corotated material: Stomakhin et al. 2012, "Energetically Consistent Invertible
// Elasticity". It stores mu |F - R|^2 + lambda (det F - 1)^2 / 2 in a unit of volume. R is always a rotation, so a flat
// or inverted element is pushed back out. Plasticity follows the von Mises criterion.
//
// Linear tetrahedra lock: they cannot bend without shear and a change of volume that the solid does not have. So most
// of the energy is that of the mean F of each cell, as in Flanagan and Belytschko 1981, "A Uniform Strain Hexahedron
// and Quadrilateral with Orthogonal Hourglass Control". The cell's tetrahedra keep a share, which gives it the
// stiffness in bending that the mean lacks. Under a uniform strain the two add up exactly.
class CorotatedSolid : public Elastic {
 public:
  CorotatedSolid(const SoftSolid& solid, std::span<const Vec3> rest, double damping_time);

  double begin(const DeformableState& state) override;
  void add_terms(const DeformableState& state, const Trial& trial, const Terms& terms) const override;
  double link_stiffness(const DeformableState& /*state*/) const override { return (2 * mu_ + lambda_) * cell_; }
  void finish(DeformableState& state, const Trial& trial) const override;

  // The points of the elements that begin the step flat or inside out.
  const std::vector<bool>& crushed() const { return crushed_; }

 private:
  struct Element {
    InlineVector<std::uint32_t, 8> points;
    std::array<Vec3, 8> slopes{};  // of the points' shape functions, at rest
    double volume = 0;
    double mu = 0, lambda = 0;       // its shares of them, times the volume
    Mat3 plastic_form;               // the inverse of its plastic deformation
    std::size_t first = 0, end = 0;  // a cell's tetrahedra
    Mat3 start_strain;
    double start_dilation = 0;

    Mat3 deformation(std::span<const Vec3> x) const;  // the elastic part
  };
  struct Strained;

  void add_cell(std::size_t first, std::size_t end);
  Mat3 plastic_form(const DeformableState& state, std::size_t element) const;
  Strained strain_of(const Element& element, const Trial& trial, const StrainDamping& damping) const;

  std::vector<Element> elements_;  // the tetrahedra, and then the cells that have several
  std::vector<bool> crushed_;
  double mu_, lambda_, yield_strain_, damping_time_;
  double cell_ = 0;  // about the longest edge
};

}  // namespace kiln
