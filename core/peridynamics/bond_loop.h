// The forces of the bonds, for eight points in a row at once. Lanes never mix, so the bits do not depend on the CPU.
#pragma once

#include <span>

#include "core/peridynamics/stencil.h"

namespace kiln::peridynamics {

inline constexpr std::size_t kRunLanes = 8, kBondWords = (kBonds + 31) / 32;

template <class T>
using RunLanes = std::array<T, kRunLanes>;
using RunVectors = std::array<RunLanes<float>, 3>;

// Points at consecutive places of the lattice. A lane with no point has no bonds.
struct alignas(32) PointRun {
  std::array<RunLanes<std::uint32_t>, kBondWords> bonds{}, whole{};  // a bit for each of the stencil's
  RunVectors displacement{}, velocity{};
  RunLanes<float> strength{}, share_of_bond{};        // half of its critical stretch, unconfined; and 1 over its bonds
  RunLanes<float> stretches{};                        // the sum of those that its bonds last bore
  std::array<std::uint32_t, kBondWords> any_bonds{};  // of all its lanes
  std::ptrdiff_t place = 0;
};

// What a point reads of its neighbours, by place.
struct PointFields {
  std::array<std::vector<float>, 3> displacement;
  std::array<std::vector<float>, 3> stiffening;  // along each axis, halved: it makes up for bonds that a surface lacks
  std::vector<float> strength;                   // half of the stretch at which a bond breaks
};

// One of the stencil's, ready for the loop.
struct LaneBond {
  std::ptrdiff_t offset = 0;
  std::array<float, 3> to_stretch, to_force, shares;
};

struct BondTally {
  float greatest_stretch = 0;  // of a whole bond, less what confinement lets it bear
  std::uint32_t broken = 0;    // just now, counted from both ends
};

// A bond that is stretched too far breaks for good if `may_break`. A broken one still bears pressure, so the sides of
// a crack do not pass through each other. `forces` are by run.
BondTally find_bond_forces(std::span<PointRun> runs, const PointFields& fields, std::span<const LaneBond> bonds,
                           bool may_break, std::span<RunVectors> forces);

}  // namespace kiln::peridynamics
