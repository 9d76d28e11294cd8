#include "core/rigid/glue/spalling.h"

#include "core/rigid/glue/island_clusters.h"

namespace kiln {
namespace {

// Pieces go together with the first if they would follow within this many times its level. It is chosen, as a trade
// between their order and solving the blow again for each.
constexpr double kSpallingSpread = 10;

// Of the summed strength of a piece's bonds. Under this no lever is likely to tear them all, and the piece is left to
// the solve of its whole cluster.
constexpr double kLeastSpallingForce = 0.02;

// The level that even the largest piece must be torn out by. Nearer to its strength, the order of a static load holds.
constexpr double kLatestSpalling = 0.25;

struct Spall {
  std::size_t load = 0;  // its place in `added`
  std::uint32_t piece = 0;
  double level = 0;
  std::vector<std::pair<std::uint32_t, SeamStress>> breaks;  // seams, in their order
};

// Breaks the piece's bonds one after another, the worst first. Returns whether the last goes by the level `latest`.
bool tear_out(const Cluster& shape, const Wrench& load, double latest, BlockCholesky& matrix, Spall& spall) {
  double strength = 0;
  for (const std::uint32_t s : shape.bonds_at(spall.piece)) strength += shape.joint_of(shape.seams()[s]).break_force;
  if (length(load.linear) * latest < kLeastSpallingForce * strength) return false;

  std::vector<std::pair<std::uint32_t, GlueLayer>> bonds;
  for (const std::uint32_t s : shape.bonds_at(spall.piece)) bonds.emplace_back(s, GlueLayer(shape, shape.seams()[s]));
  const auto arm_of = [&](const GlueLayer& layer) { return layer.seam.a == spall.piece ? layer.arm_a : layer.arm_b; };
  matrix.analyse(1, {});
  while (!bonds.empty()) {
    matrix.clear();
    for (const auto& [seam, layer] : bonds) layer.add_stiffness(matrix.diagonal(0), arm_of(layer), arm_of(layer), 1);
    if (!matrix.factorise()) return false;
    Vec6 move = as_vec6(load);
    matrix.solve({&move, 1});
    const auto stress_of = [&](const GlueLayer& layer) {
      return moved_by(as_twist(move), arm_of(layer)) *
             (layer.inverse_thickness * (layer.seam.a == spall.piece ? -1 : 1));
    };
    const auto utilisation = [&](const auto& bond) { return bond.second.utilisation(stress_of(bond.second)); };
    const auto worst = std::ranges::max_element(bonds, {}, utilisation);
    const double greatest = utilisation(*worst);
    if (!(greatest * latest > 1)) return false;
    spall.level = std::max(spall.level, 1 / greatest);
    spall.breaks.emplace_back(worst->first, stress_of(worst->second) * (1 / greatest));
    bonds.erase(worst);
  }
  return true;
}

std::vector<Spall> find_spalls(const Island& island, std::span<const AddedLoad> added,
                               const std::vector<bool>& is_waiting) {
  std::vector<Spall> spalls;
  BlockCholesky matrix;
  double first = kInfinity;
  for (std::size_t c = 0; c < added.size(); ++c) {
    const Cluster& shape = *island.clusters[added[c].cluster].state.shape;
    const auto holds = [&](std::uint32_t seam) {
      return shape.holds_until(shape.seams()[seam]) > island.time + island.model->instant();
    };
    for (const std::uint32_t piece : added[c].struck) {
      if (std::ranges::any_of(shape.bonds_at(piece), holds)) continue;
      const double width = 2 * island.model->bodies[shape.whole().pieces[piece].id].collider->radius;
      const double latest = is_waiting[c] ? 1 : std::min(kLatestSpalling, width / wave_reach(*island.model));
      Spall spall{c, piece};
      if (!tear_out(shape, added[c].loads[piece], std::min(latest, kSpallingSpread * first), matrix, spall)) continue;
      first = std::min(first, spall.level);
      spalls.push_back(std::move(spall));
    }
  }
  std::erase_if(spalls, [&](const Spall& spall) { return spall.level > kSpallingSpread * first; });
  return spalls;
}

}  // namespace

BorneLoad spall(Island& island, std::span<const AddedLoad> added, const std::vector<bool>& is_waiting) {
  const std::vector<Spall> spalls = find_spalls(island, added, is_waiting);
  if (spalls.empty()) return {};
  double taken = 0, whole = 0;
  for (const Spall& one : spalls) {
    const double force = length(added[one.load].loads[one.piece].linear);
    taken += force * one.level;
    whole += force;
  }
  const double share = taken / whole;

  std::vector<ClusterSplit> splits;
  auto next = spalls.begin();
  for (std::size_t c = 0; c < added.size(); ++c) {
    IslandCluster& cluster = island.clusters[added[c].cluster];
    if (!added[c].loads.empty()) cluster.state.loads = loads_at(cluster.state, added[c], share);
    if (next == spalls.end() || next->load != c) continue;
    std::vector<Seam> seams(cluster.state.shape->seams().begin(), cluster.state.shape->seams().end());
    for (; next != spalls.end() && next->load == c; ++next) {
      for (const auto& [s, stress] : next->breaks) {
        if (seams[s].kind == SeamKind::kBond) log_break(island, cluster, seams[s], stress, island.time);
        seams[s].kind = SeamKind::kOpenCrack;
      }
    }
    splits.push_back({added[c].cluster, parts_of(cluster.state, std::move(seams), island.time)});
  }
  split_clusters(island, splits);
  return {true, share};
}

}  // namespace kiln
