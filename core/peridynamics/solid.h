// A brittle solid by bond-based peridynamics: Silling 2000, "Reformulation of Elasticity Theory for Discontinuities and
// Long-Range Forces", in the meshfree form of Silling and Askari 2005. Displacements are small, so stretches are linear
// in them. Poisson's ratio is 1/4.
#pragma once

#include <functional>

#include "core/peridynamics/bond_loop.h"
#include "core/scene/brittle.h"

namespace kiln::peridynamics {

double critical_stretch(const BrittleMaterial& material, double spacing);
double crack_energy(const BrittleMaterial& material, double spacing);  // per area, at that stretch

// It starts at rest and unstrained. The seed scatters the bonds' strengths, so that cracks do not follow the lattice.
class BrittleSolid {
 public:
  BrittleSolid(const Lattice& lattice, const BrittleMaterial& material, std::uint64_t seed);  // which must outlive it

  const Lattice& lattice() const { return lattice_; }
  double point_mass() const { return material_.density * square(lattice_.spacing()) * lattice_.spacing(); }
  // A spring that is no stiffer than this may act on each point, and the step stays stable.
  double contact_stiffness() const { return material_.youngs_modulus * lattice_.spacing(); }
  double time_step() const { return step_ * time_unit_; }

  Vec3 displacement(std::uint32_t point) const { return value_at(point, &PointRun::displacement) * length_unit_; }
  Vec3 velocity(std::uint32_t point) const {
    return value_at(point, &PointRun::velocity) * (length_unit_ / time_unit_);
  }
  void displace(std::uint32_t point, const Vec3& displacement);  // to there
  void apply_impulse(std::uint32_t point, const Vec3& impulse);

  // Makes a notch: removes the bonds for which it is true of their ends. Unlike a crack, it is open and bears nothing.
  void cut(const std::function<bool(const Vec3&, const Vec3&)>& crosses);
  bool is_whole(std::uint32_t point, std::size_t bond) const;
  double damage(std::uint32_t point) const;  // the share of its bonds that are broken
  std::size_t bond_count() const;

  // One time step, by symplectic Euler. A stretch of 1 in the tally is the critical one.
  BondTally step();

  // The forces of the bonds at the present displacements. It breaks none, and moves nothing.
  BondTally find_forces();
  Vec3 force(std::uint32_t point) const;

 private:
  struct Slot {
    std::uint32_t run = 0, lane = 0;
  };

  Vec3 value_at(std::uint32_t point, RunVectors PointRun::*field) const;
  void link_points(std::uint64_t seed);
  double stiffening_of(std::ptrdiff_t place, const LaneBond& bond) const;
  void stiffen_surface();
  void choose_step();
  BondTally run_bond_loop(bool is_step);

  const Lattice& lattice_;
  BrittleMaterial material_;
  // Floats hold multiples of these: the critical elongation of a bond of one spacing, and the time that sound takes
  // for that spacing.
  double length_unit_, time_unit_;
  float step_ = 0;
  std::vector<LaneBond> bonds_;
  std::vector<PointRun> runs_;
  std::vector<RunVectors> forces_;  // by run
  std::vector<Slot> slots_;         // by point
  PointFields fields_;
};

}  // namespace kiln::peridynamics
