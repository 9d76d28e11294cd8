#include "core/peridynamics/bond_loop.h"

#include <bit>
#include <cstring>

#include "core/base/cpu_clones.h"

namespace kiln::peridynamics {
namespace {

using Floats = float __attribute__((vector_size(4 * kRunLanes)));
using Masks = std::int32_t __attribute__((vector_size(4 * kRunLanes)));

// Through references, since the two versions of the loop would not agree on passing vectors.
template <class Lanes>
[[gnu::always_inline]] inline void load_lanes(const void* from, Lanes& lanes) {
  std::memcpy(&lanes, from, sizeof lanes);
}

}  // namespace

KILN_HOT BondTally find_bond_forces(std::span<PointRun> runs, const PointFields& fields,
                                    std::span<const LaneBond> bonds, bool may_break, std::span<RunVectors> forces) {
  const Masks breakable = Masks{} - (may_break ? 1 : 0);
  Floats greatest{};
  Masks broken{};
  for (std::size_t r = 0; r < runs.size(); ++r) {
    PointRun& run = runs[r];
    const float *moves[3], *stiffenings[3], *strengths = fields.strength.data() + run.place;
    Floats own_move[3], own_stiffening[3], own_strength, base_strength, stretches{}, force[3] = {};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      load_lanes(moves[axis] = fields.displacement[axis].data() + run.place, own_move[axis]);
      load_lanes(stiffenings[axis] = fields.stiffening[axis].data() + run.place, own_stiffening[axis]);
    }
    load_lanes(strengths, own_strength);
    load_lanes(run.strength.data(), base_strength);
    Floats own_greatest{};

    for (std::size_t word = 0; word < kBondWords; ++word) {
      Masks exists, whole;
      load_lanes(run.bonds[word].data(), exists);
      load_lanes(run.whole[word].data(), whole);
      for (std::uint32_t rest = run.any_bonds[word]; rest != 0; rest &= rest - 1) {
        const LaneBond& bond = bonds[32 * word + std::countr_zero(rest)];
        const auto bit = static_cast<std::int32_t>(rest & -rest);
        Floats stretch{}, stiffening{}, other;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
          load_lanes(moves[axis] + bond.offset, other);
          stretch += (other - own_move[axis]) * bond.to_stretch[axis];
          load_lanes(stiffenings[axis] + bond.offset, other);
          stiffening += (other + own_stiffening[axis]) * bond.shares[axis];
        }
        load_lanes(strengths + bond.offset, other);
        const Masks was_whole = (whole & bit) == bit;
        const Masks breaks = was_whole & breakable & (stretch > other + own_strength);
        whole ^= breaks & bit;
        broken -= breaks;
        const Masks bears = (was_whole ^ breaks) | (((exists & bit) == bit) & (stretch < 0));
        const auto borne = reinterpret_cast<Floats>(reinterpret_cast<Masks>(stretch) & bears);
        own_greatest = own_greatest < borne ? borne : own_greatest;
        stretches += borne;
        const Floats pull = borne * stiffening;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) force[axis] += pull * bond.to_force[axis];
      }
      std::memcpy(run.whole[word].data(), &whole, sizeof whole);
    }
    own_greatest -= 2 * (own_strength - base_strength);
    greatest = greatest < own_greatest ? own_greatest : greatest;
    std::memcpy(run.stretches.data(), &stretches, sizeof stretches);
    std::memcpy(forces[r].data(), force, sizeof force);
  }
  BondTally tally;
  for (std::size_t lane = 0; lane < kRunLanes; ++lane) {
    tally.greatest_stretch = std::max(tally.greatest_stretch, greatest[lane]);
    tally.broken += broken[lane];
  }
  return tally;
}

}  // namespace kiln::peridynamics
