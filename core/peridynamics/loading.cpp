#include "core/peridynamics/loading.h"

#include <utility>

#include "core/base/parallel_fold.h"

namespace kiln::peridynamics {
namespace {

constexpr std::size_t kLoadingChunk = 2048;

// How long a solve may last, in steps.
struct Patience {
  explicit Patience(const BrittleSolid& solid) {
    const Lattice& lattice = solid.lattice();
    Aabb bounds;
    for (std::uint32_t point = 0; point < lattice.size(); ++point) bounds = merged(bounds, lattice.position(point));
    // Sound takes about two steps for a spacing.
    crossing = 2 * static_cast<int>(length(bounds.size()) / lattice.spacing() + kHorizon);
    // About 20 s on one core.
    constexpr double kMostPointSteps = 4e8;
    most = static_cast<int>(
        std::clamp(kMostPointSteps / static_cast<double>(lattice.size()), 6.0 * crossing, 100.0 * crossing));
  }

  int crossing = 0;  // in which sound crosses the solid
  int most = 0;
};

// Tells when cracks have stopped growing: in the time that sound takes there and back, they gained next to nothing.
class CrackWatch {
 public:
  explicit CrackWatch(const Patience& patience) : window_(2 * patience.crossing) {}

  void add(const BondTally& tally) { totals_.push_back(totals_.back() + tally.broken); }
  std::uint64_t broken() const { return totals_.back() / 2; }
  bool is_calm() const {
    constexpr double kCalmShare = 0.03;
    if (totals_.size() <= window_) return false;
    return static_cast<double>(totals_.back() - totals_[totals_.size() - 1 - window_]) <=
           kCalmShare * static_cast<double>(totals_.back());
  }

 private:
  std::size_t window_;
  std::vector<std::uint64_t> totals_{0};  // after each step
};

// Frictionless penalty contact, with the striker's surface flat around each touch.
class StrikerContact {
 public:
  StrikerContact(const BrittleSolid& solid, Striker& striker) : striker_(striker) {
    double mobility = 0;
    for (const Touch& touch : striker.touches) {
      const Vec3& lever =
          levers_.emplace_back(cross(solid.lattice().position(touch.point) - striker.centre, touch.normal));
      mobility += striker.inverse_mass + dot(lever, striker.inverse_inertia * lever);
    }
    // A light striker must shake no faster than a point does.
    stiffness_ = solid.contact_stiffness() / std::max(1.0, mobility * solid.point_mass());
  }

  // Returns the size of the impulse that it gives in one step.
  double step(BrittleSolid& solid) {
    const double dt = solid.time_step();
    Twist impulse;
    for (std::size_t i = 0; i < levers_.size(); ++i) {
      const auto& [point, normal, gap] = striker_.touches[i];
      const double depth =
          dot(normal, moved_.linear - solid.displacement(point)) + dot(levers_[i], moved_.angular) - gap;
      if (depth <= 0) continue;
      const double size = stiffness_ * depth * dt;
      solid.apply_impulse(point, normal * size);
      striker_.has_pushed = true;
      impulse = impulse + Twist{normal, levers_[i]} * size;
    }
    striker_.velocity.linear -= impulse.linear * striker_.inverse_mass;
    striker_.velocity.angular -= striker_.inverse_inertia * impulse.angular;
    moved_ = moved_ + striker_.velocity * dt;
    return length(impulse.linear);
  }

 private:
  Striker& striker_;
  std::vector<Vec3> levers_;  // by touch
  double stiffness_ = 0;
  Twist moved_;
};

// Calls add(point, force) for the springs through which a platen keeps its points level.
template <class DisplacementOf, class Add>
void for_platen_springs(const Platen& platen, double stiffness, const DisplacementOf& displacement_of, const Add& add) {
  const Vec3 direction = normalized(platen.force);
  double level = 0;
  for (const std::uint32_t point : platen.points) level += dot(direction, displacement_of(point));
  level /= static_cast<double>(platen.points.size());
  for (const std::uint32_t point : platen.points)
    add(point, direction * (stiffness * (level - dot(direction, displacement_of(point)))));
}

// By point: the platens' forces, less those of the rigid acceleration that they would give ("inertia relief").
std::vector<Vec3> balanced_loads(const Lattice& lattice, std::span<const Platen> platens) {
  std::vector<Vec3> loads(lattice.size());
  for (const Platen& platen : platens) {
    for (const std::uint32_t point : platen.points)
      loads[point] += platen.force / static_cast<double>(platen.points.size());
  }
  const auto count = static_cast<double>(lattice.size());
  Vec3 centre;
  for (std::uint32_t point = 0; point < lattice.size(); ++point) centre += lattice.position(point) / count;
  Twist total;
  Mat3 inertia = diagonal(splat(1e-9 * square(lattice.spacing())));
  for (std::uint32_t point = 0; point < lattice.size(); ++point) {
    const Vec3 arm = lattice.position(point) - centre;
    total = total + Twist{loads[point], cross(arm, loads[point])};
    for (int axis = 0; axis < 3; ++axis) inertia.column(axis) += cross(arm, cross(kIdentity.column(axis), arm));
  }
  const Twist relief{total.linear / count, inverse(inertia) * total.angular};
  for (std::uint32_t point = 0; point < lattice.size(); ++point)
    loads[point] -= relief.at(lattice.position(point) - centre);
  return loads;
}

double sum_of_dots(std::span<const Vec3> a, std::span<const Vec3> b) {
  return parallel_fold(
      a.size(), kLoadingChunk, 0.0, [&](double& sum, std::size_t i) { sum += dot(a[i], b[i]); },
      [](double& sum, double more) { sum += more; });
}

// By conjugate gradients. It ends once the stored energy has all but stopped growing.
std::vector<Vec3> static_displacements(BrittleSolid& solid, std::span<const Platen> platens, std::vector<Vec3> residual,
                                       const Patience& patience) {
  constexpr double kSettled = 1e-3, kLeastResidual = 1e-4;
  const std::size_t count = residual.size();
  const double stiffness = solid.contact_stiffness();
  std::vector<Vec3> solution(count), way(count), resisted(count);
  for (std::size_t i = 0; i < count; ++i) way[i] = residual[i] / stiffness;
  const double first_size = sum_of_dots(residual, residual);
  std::vector<double> energies{0};
  double size = first_size;
  for (int iteration = 0; iteration < patience.most && size > square(kLeastResidual) * first_size; ++iteration) {
    parallel_for(count, kLoadingChunk, [&](std::size_t i) { solid.displace(i, way[i]); });
    solid.find_forces();
    parallel_for(count, kLoadingChunk, [&](std::size_t i) { resisted[i] = -solid.force(i); });
    for (const Platen& platen : platens) {
      for_platen_springs(
          platen, stiffness, [&](std::uint32_t point) { return way[point]; },
          [&](std::uint32_t point, const Vec3& force) { resisted[point] -= force; });
    }
    const double curvature = sum_of_dots(way, resisted);
    if (!(curvature > 0)) break;
    const double stride = size / stiffness / curvature;
    parallel_for(count, kLoadingChunk, [&](std::size_t i) {
      solution[i] += way[i] * stride;
      residual[i] -= resisted[i] * stride;
    });
    energies.push_back(energies.back() + stride * size);
    const double last_size = std::exchange(size, sum_of_dots(residual, residual));
    parallel_for(count, kLoadingChunk,
                 [&](std::size_t i) { way[i] = residual[i] / stiffness + way[i] * (size / last_size); });
    if (iteration > patience.crossing && energies[iteration * 3 / 4] > (1 - kSettled) * energies.back()) break;
  }
  return solution;
}

}  // namespace

bool strike(BrittleSolid& solid, std::span<Striker> strikers) {
  const Patience patience(solid);
  CrackWatch cracks(patience);
  std::vector<StrikerContact> contacts;
  for (Striker& striker : strikers) contacts.emplace_back(solid, striker);
  // The blow is over once the contacts have pressed with next to none of their greatest force for a while. A
  // solid that is in pieces need not wait so long, as the rigid step can push those on.
  constexpr double kFadedShare = 0.05, kFadedShareInPieces = 0.5;
  const std::size_t many_bonds = solid.bond_count() / 50;
  double greatest = 0;
  int pressed_at = 0;
  for (int step = 0; step < patience.most; ++step) {
    double impulse = 0;
    for (StrikerContact& contact : contacts) impulse += contact.step(solid);
    greatest = std::max(greatest, impulse);
    if (impulse > (cracks.broken() > many_bonds ? kFadedShareInPieces : kFadedShare) * greatest) pressed_at = step;
    cracks.add(solid.step());
    if (step > pressed_at + 2 * patience.crossing && cracks.is_calm()) break;
  }
  return cracks.broken() > 0;
}

double press(BrittleSolid& solid, std::span<const Platen> platens) {
  const Patience patience(solid);
  const std::vector<Vec3> loads = balanced_loads(solid.lattice(), platens);
  const std::vector<Vec3> strained = static_displacements(solid, platens, loads, patience);
  for (std::uint32_t point = 0; point < loads.size(); ++point) solid.displace(point, strained[point]);
  solid.find_forces();  // which finds how confined each point is
  const double utilisation = solid.find_forces().greatest_stretch;
  if (utilisation < 1) return utilisation;

  // A rigid step can overshoot any load, but the solid broke on the way there. So the load starts just above what it
  // bears, and rises only while the cracks stand still.
  constexpr double kOverload = 1.3;
  double share = std::min(1.0, kOverload / utilisation);
  for (std::uint32_t point = 0; point < loads.size(); ++point) solid.displace(point, strained[point] * share);
  solid.find_forces();
  CrackWatch cracks(patience);
  const double dt = solid.time_step();
  std::uint64_t broken = 0;
  for (int step = 0; step < patience.most; ++step) {
    parallel_for(loads.size(), kLoadingChunk, [&](std::size_t i) { solid.apply_impulse(i, loads[i] * (share * dt)); });
    for (const Platen& platen : platens) {
      for_platen_springs(
          platen, solid.contact_stiffness(), [&](std::uint32_t point) { return solid.displacement(point); },
          [&](std::uint32_t point, const Vec3& force) { solid.apply_impulse(point, force * dt); });
    }
    const BondTally tally = solid.step();
    cracks.add(tally);
    broken += tally.broken / 2;
    if (!cracks.is_calm()) continue;
    if (share == 1 || broken > solid.bond_count() / 50) break;
    share = std::min(1.0, share * kOverload);
    cracks = CrackWatch(patience);
  }
  return utilisation;
}

}  // namespace kiln::peridynamics
