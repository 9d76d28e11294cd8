#include "core/peridynamics/solid.h"

#include <bit>

#include "core/base/parallel.h"
#include "core/base/random.h"

namespace kiln::peridynamics {
namespace {

constexpr std::size_t kRunsInTask = 64, kPointsInTask = 1024;
constexpr double kStrengthScatter = 0.1;  // each way, of a point's share of a bond's critical stretch
constexpr double kMostStiffening = 2.5;   // a point at a corner would otherwise set the step
// Bonds feel the displacement this share of a step ahead. That is Kelvin-Voigt damping, which calms only the waves that
// are too short for the lattice to carry truly.
constexpr float kViscousLead = 0.25F;

// A point's bonds bear more stretch by this times its mean compression. A bar then bears 12 times as much pressure as
// tension, as stone and ceramics about do, and not 4 times.
constexpr float kConfinement = 1;

Vec3 fourth_powers(const Vec3& v) { return times(times(v, v), times(v, v)); }

std::array<float, 3> floats_of(const Vec3& v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

}  // namespace

double critical_stretch(const BrittleMaterial& material, double spacing) {
  const double modulus = material.youngs_modulus;
  return std::max(std::sqrt(material.fracture_energy / (stencil().crack_energy * modulus * spacing)),
                  material.strength / modulus);
}

double crack_energy(const BrittleMaterial& material, double spacing) {
  return stencil().crack_energy * material.youngs_modulus * spacing * square(critical_stretch(material, spacing));
}

BrittleSolid::BrittleSolid(const Lattice& lattice, const BrittleMaterial& material, std::uint64_t seed)
    : lattice_(lattice),
      material_(material),
      length_unit_(critical_stretch(material, lattice.spacing()) * lattice.spacing()),
      time_unit_(lattice.spacing() / material.wave_speed()) {
  for (const Bond& bond : stencil().bonds) {
    bonds_.push_back({lattice.offset_of(bond.step), floats_of(bond.direction / bond.length),
                      floats_of(bond.direction * (bond.stiffness * bond.length)),
                      floats_of(times(bond.direction, bond.direction))});
  }
  for (std::uint32_t point = 0; point < lattice.size(); ++point) {
    const std::ptrdiff_t place = lattice.place_of(point);
    if (runs_.empty() || place >= runs_.back().place + std::ptrdiff_t{kRunLanes}) runs_.push_back({.place = place});
    slots_.push_back(
        {static_cast<std::uint32_t>(runs_.size() - 1), static_cast<std::uint32_t>(place - runs_.back().place)});
  }
  forces_.resize(runs_.size());
  for (std::vector<float>& field : fields_.displacement) field.resize(lattice.place_count());
  fields_.strength.resize(lattice.place_count());
  link_points(seed);
  stiffen_surface();
  choose_step();
}

void BrittleSolid::link_points(std::uint64_t seed) {
  parallel_for(lattice_.size(), kPointsInTask, [&](std::size_t point) {
    const Slot& slot = slots_[point];
    int count = 0;
    for (std::size_t k = 0; k < kBonds; ++k) {
      if (lattice_.neighbour(point, stencil().bonds[k].step) == kNone) continue;
      runs_[slot.run].bonds[k / 32][slot.lane] |= 1U << k % 32;
      ++count;
    }
    const double strength = 1 + kStrengthScatter * (2 * random_unit(seed, point, 0) - 1);
    runs_[slot.run].strength[slot.lane] = fields_.strength[lattice_.place_of(point)] = static_cast<float>(strength / 2);
    runs_[slot.run].share_of_bond[slot.lane] = 1.0F / static_cast<float>(std::max(count, 1));
  });
  for (PointRun& run : runs_) {
    run.whole = run.bonds;
    for (std::size_t word = 0; word < kBondWords; ++word) {
      for (const std::uint32_t bits : run.bonds[word]) run.any_bonds[word] |= bits;
    }
  }
}

double BrittleSolid::stiffening_of(std::ptrdiff_t place, const LaneBond& bond) const {
  double stiffening = 0;
  for (int axis = 0; axis < 3; ++axis)
    stiffening += bond.shares[axis] * (fields_.stiffening[axis][place] + fields_.stiffening[axis][place + bond.offset]);
  return stiffening;
}

// Near a surface, the bonds that are left are made stiffer until a strain along each axis stores the bulk's energy: the
// energy method of Madenci and Oterkus 2014, "Peridynamic Theory and Its Applications". A slanting bond serves several
// axes, so it takes a few rounds.
void BrittleSolid::stiffen_surface() {
  constexpr int kRounds = 4;
  std::array<Vec3, kBonds> energies;
  Vec3 in_bulk;
  for (std::size_t k = 0; k < kBonds; ++k) {
    const Bond& bond = stencil().bonds[k];
    in_bulk += energies[k] = fourth_powers(bond.direction) * (bond.stiffness * square(bond.length));
  }
  for (std::vector<float>& field : fields_.stiffening) field.assign(lattice_.place_count(), 0.5F);
  std::vector<Vec3> stored(lattice_.size());
  for (int round = 0; round < kRounds; ++round) {
    parallel_for(lattice_.size(), kPointsInTask, [&](std::size_t point) {
      const std::ptrdiff_t place = lattice_.place_of(point);
      stored[point] = {};
      for (std::size_t k = 0; k < kBonds; ++k) {
        if (is_whole(point, k)) stored[point] += energies[k] * stiffening_of(place, bonds_[k]);
      }
    });
    parallel_for(lattice_.size(), kPointsInTask, [&](std::size_t point) {
      for (int axis = 0; axis < 3; ++axis) {
        float& half = fields_.stiffening[axis][lattice_.place_of(point)];
        half = static_cast<float>(
            std::min(kMostStiffening / 2, half * in_bulk[axis] / std::max(stored[point][axis], 1e-9)));
      }
    });
  }
}

// No frequency squared is above twice the stiffness with which a point's bonds hold it in any direction.
void BrittleSolid::choose_step() {
  const std::span<const Bond> bonds = stencil().bonds;
  std::vector<double> stiffnesses(lattice_.size());
  parallel_for(lattice_.size(), kPointsInTask, [&](std::size_t point) {
    const std::ptrdiff_t place = lattice_.place_of(point);
    Mat3 held{};
    for (std::size_t k = 0; k < kBonds; ++k) {
      if (!is_whole(point, k)) continue;
      const double stiffening = stiffening_of(place, bonds_[k]);
      const Vec3& n = bonds[k].direction;
      for (int axis = 0; axis < 3; ++axis) held.column(axis) += n * (n[axis] * bonds[k].stiffness * stiffening);
    }
    stiffnesses[point] = max_component(abs(held.x) + abs(held.y) + abs(held.z));
  });
  const double highest = 2 * (stiffnesses.empty() ? 0 : std::ranges::max(stiffnesses)) + 2;  // with contacts
  step_ = static_cast<float>(2 / std::sqrt(highest * (1 + 2 * kViscousLead)));
}

Vec3 BrittleSolid::value_at(std::uint32_t point, RunVectors PointRun::*field) const {
  const auto& [run, lane] = slots_[point];
  const RunVectors& values = runs_[run].*field;
  return {values[0][lane], values[1][lane], values[2][lane]};
}

Vec3 BrittleSolid::force(std::uint32_t point) const {
  const auto& [run, lane] = slots_[point];
  return Vec3{forces_[run][0][lane], forces_[run][1][lane], forces_[run][2][lane]} *
         (contact_stiffness() * length_unit_);
}

void BrittleSolid::displace(std::uint32_t point, const Vec3& displacement) {
  const auto& [run, lane] = slots_[point];
  for (int axis = 0; axis < 3; ++axis) {
    fields_.displacement[axis][runs_[run].place + lane] = runs_[run].displacement[axis][lane] =
        static_cast<float>(displacement[axis] / length_unit_);
  }
}

void BrittleSolid::apply_impulse(std::uint32_t point, const Vec3& impulse) {
  const auto& [run, lane] = slots_[point];
  const double scale = time_unit_ / (length_unit_ * point_mass());
  for (int axis = 0; axis < 3; ++axis) runs_[run].velocity[axis][lane] += static_cast<float>(impulse[axis] * scale);
}

void BrittleSolid::cut(const std::function<bool(const Vec3&, const Vec3&)>& crosses) {
  for (std::uint32_t point = 0; point < lattice_.size(); ++point) {
    PointRun& run = runs_[slots_[point].run];
    for (std::size_t k = 0; k < kBonds; ++k) {
      const std::uint32_t other = lattice_.neighbour(point, stencil().bonds[k].step);
      if (other != kNone &&
          crosses(lattice_.position(std::min(point, other)), lattice_.position(std::max(point, other))))
        for (auto* bits : {&run.bonds, &run.whole}) (*bits)[k / 32][slots_[point].lane] &= ~(1U << k % 32);
    }
  }
}

bool BrittleSolid::is_whole(std::uint32_t point, std::size_t bond) const {
  return (runs_[slots_[point].run].whole[bond / 32][slots_[point].lane] >> bond % 32 & 1) != 0;
}

double BrittleSolid::damage(std::uint32_t point) const {
  const auto& [run, lane] = slots_[point];
  int all = 0, whole = 0;
  for (std::size_t word = 0; word < kBondWords; ++word) {
    all += std::popcount(runs_[run].bonds[word][lane]);
    whole += std::popcount(runs_[run].whole[word][lane]);
  }
  return all == 0 ? 0 : 1 - 1.0 * whole / all;
}

std::size_t BrittleSolid::bond_count() const {
  std::size_t ends = 0;
  for (const PointRun& run : runs_) {
    for (const RunLanes<std::uint32_t>& word : run.bonds) {
      for (const std::uint32_t bits : word) ends += std::popcount(bits);
    }
  }
  return ends / 2;
}

BondTally BrittleSolid::run_bond_loop(bool is_step) {
  std::vector<BondTally> tallies(chunk_count(runs_.size(), kRunsInTask));
  parallel_chunks(runs_.size(), kRunsInTask, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    tallies[chunk] = find_bond_forces(std::span(runs_).subspan(begin, end - begin), fields_, bonds_, is_step,
                                      std::span(forces_).subspan(begin, end - begin));
  });
  parallel_for(runs_.size(), 8 * kRunsInTask, [&](std::size_t r) {
    const PointRun& run = runs_[r];
    RunLanes<float> confined;
    for (std::size_t lane = 0; lane < kRunLanes; ++lane)
      confined[lane] =
          run.strength[lane] - std::min(0.0F, run.stretches[lane]) * run.share_of_bond[lane] * (kConfinement / 2);
    std::ranges::copy(confined, fields_.strength.begin() + run.place);
  });
  BondTally total;
  for (const BondTally& tally : tallies)
    total = {std::max(total.greatest_stretch, tally.greatest_stretch), total.broken + tally.broken};
  return total;
}

BondTally BrittleSolid::find_forces() { return run_bond_loop(false); }

BondTally BrittleSolid::step() {
  const BondTally tally = run_bond_loop(true);
  parallel_for(runs_.size(), 4 * kRunsInTask, [&, step = step_](std::size_t r) {
    PointRun& run = runs_[r];
    for (int axis = 0; axis < 3; ++axis) {
      RunLanes<float> velocity = run.velocity[axis], displacement = run.displacement[axis], felt;
      const RunLanes<float> force = forces_[r][axis];
      for (std::size_t lane = 0; lane < kRunLanes; ++lane) {
        velocity[lane] += force[lane] * step;
        displacement[lane] += velocity[lane] * step;
        felt[lane] = displacement[lane] + velocity[lane] * (kViscousLead * step);
      }
      run.velocity[axis] = velocity;
      run.displacement[axis] = displacement;
      std::ranges::copy(felt, fields_.displacement[axis].begin() + run.place);
    }
  });
  return tally;
}

}  // namespace kiln::peridynamics
