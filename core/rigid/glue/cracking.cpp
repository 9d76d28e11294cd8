#include "core/rigid/glue/cracking.h"

#include <utility>

#include "core/rigid/glue/elastic_frame.h"
#include "core/rigid/glue/island_clusters.h"
#include "core/rigid/glue/spalling.h"

namespace kiln {
namespace {

// A round breaks the bonds whose stress is within some share of the worst. At first those are only its equals, so that
// a beam breaks in one place. Each round costs a factorisation, so the share then widens, up to a limit. The numbers
// are chosen, as a trade between the order in which bonds break and the time of a collapse.
constexpr double kEqualStress = 1e-6, kWideningByRound = 0.05, kWidestBatch = 0.4;

// A cluster of thousands cannot be factorised for every round. So each factorisation is paid for with this much of the
// shot's time for each piece, up to a limit, and a cluster that owes more than its credit waits: its cracks then take
// some steps to run. Each of its rounds is as wide as can be. The seconds are chosen so that a wall of 100 pieces never
// waits, and one of 2,000 has five rounds at once and then one for each kLoadSmoothing.
constexpr double kSecondsForEachPiece = 5e-6, kMostSecondsForARound = 0.02, kCreditSeconds = 0.04;

// A crack is opened or closed for its own sake only if it is wrong by this share of its glue's strength. It is chosen,
// as a trade between the stresses near a crack and factorising again.
constexpr double kWrongCrackStress = 0.25;

// Under this, a bound on a bond's utilisation serves as well as the value.
constexpr double kHarmlessUtilisation = 0.5;

// The wave starts from the pieces that get this share of the greatest force. If they are more than so many, it is
// everywhere at once.
constexpr double kSourceShare = 0.25;
constexpr std::size_t kMostSources = 32;

std::vector<std::uint32_t> sources_of(const AddedLoad& added) {
  const auto force_on = [&](std::uint32_t piece) { return length(added.loads[piece].linear); };
  double greatest = 0;
  for (const std::uint32_t piece : added.struck) greatest = std::max(greatest, force_on(piece));
  std::vector<std::uint32_t> sources = added.struck;
  std::erase_if(sources, [&](std::uint32_t piece) { return force_on(piece) < kSourceShare * greatest; });
  if (sources.size() > kMostSources) sources.clear();
  return sources;
}

bool must_wait(const ClusterState& state, double time) {
  return !state.is_solved && state.paid_at - time > kCreditSeconds;
}

// One cluster under a rising load.
class LoadedCluster {
 public:
  LoadedCluster(Island& island, const AddedLoad& added, bool may_wait)
      : island_(island), cluster_(island.clusters[added.cluster]), added_(added), may_wait_(may_wait) {
    for (std::size_t s = 0; s < added.slips.size(); ++s) slips_.emplace_back(seams()[s].joint, added.slips[s]);
    solve();
    // A closed crack that is being pulled would hide a load from the bonds.
    const auto is_pulled = [&](std::size_t s) { return seams()[s].kind == SeamKind::kClosedCrack && is_wrong(s, 1); };
    if (overloaded_.empty() && !last_.empty() && any_seam(is_pulled)) change(1, 1, {});
  }

  bool is_overloaded() const { return !overloaded_.empty(); }
  bool has_split() const { return split_.has_value(); }
  ClusterSplit take_split() { return {added_.cluster, std::move(*split_)}; }

  // The first time between the two at which a bond that the wave has reached is at its strength, or else the later.
  double first_failure(double from, double to) const {
    for (const auto& [seam, arrival] : overloaded_) {
      if (arrival < to) to = failure_between(seam, std::max(from, arrival), to);
    }
    return to;
  }

  // Chooses the bonds of a round. Returns the least level from `level` on at which one of them is at its strength.
  double choose_bonds(double level, double time) {
    const double batch = batch_width();
    time = std::min(1.0, time + square(owed_share()));
    const auto is_reached = [&](const Overload& bond) { return bond.arrival * (1 - batch) <= time; };
    double worst = 1;
    for (const Overload& bond : overloaded_) {
      if (is_reached(bond)) worst = std::max(worst, utilisation(bond.seam, time));
    }
    breaking_.clear();
    double least = time;
    for (const Overload& bond : overloaded_) {
      if (!is_reached(bond) || utilisation(bond.seam, time) < worst * (1 - batch)) continue;
      breaking_.push_back(bond.seam);
      least = failure_between(bond.seam, level, least);
    }
    return least;
  }

  void crack(double level, double time) {
    if (breaking_.empty()) return;
    // A crack that closes may spare them.
    if (batch_width() < kWidestBatch && any_seam([&](std::size_t s) { return is_wrong(s, time); })) breaking_.clear();
    ++rounds_;
    change(level, time, breaking_);
  }

 private:
  // A bond that could not bear level 1.
  struct Overload {
    std::uint32_t seam = 0;
    double arrival = 0;  // of the wave
  };

  std::span<const Seam> seams() const { return cluster_.state.shape->seams(); }
  ElasticFrame& frame() const { return cluster_.state.shape->frame(); }

  double owed_share() const { return std::clamp((cluster_.state.paid_at - island_.time) / kCreditSeconds, 0.0, 1.0); }
  // The share of the worst stress that a bond may lack, and still break in this round.
  double batch_width() const {
    return std::min(kWidestBatch, kEqualStress + kWideningByRound * rounds_ + square(square(owed_share())));
  }

  template <class Holds>
  bool any_seam(const Holds& holds) const {
    for (std::size_t s = 0; s < seams().size(); ++s) {
      if (holds(s)) return true;
    }
    return false;
  }

  SeamStress stress(std::size_t seam, double level) const {
    return level == 1 ? last_[seam] : first_[seam] * (1 - level) + last_[seam] * level;
  }
  double utilisation(std::size_t seam, double level) const {
    return frame().layer(seam).utilisation(stress(seam, level));
  }

  double failure_between(std::size_t seam, double from, double to) const {
    if (utilisation(seam, to) <= 1) return to;
    if (utilisation(seam, from) >= 1) return from;
    while (to - from > kEqualStress / 10 * to) {
      const double middle = (from + to) / 2;
      (utilisation(seam, middle) > 1 ? to : from) = middle;
    }
    return to;
  }

  // The delay fades to nothing for a blow that the glue could just bear if it were the only load.
  void time_arrivals() {
    const std::vector<std::uint32_t> sources = sources_of(added_);
    if (sources.empty()) return;
    double excess = 1;
    for (const Overload& bond : overloaded_)
      excess = std::max(excess, frame().layer(bond.seam).utilisation(last_[bond.seam] - first_[bond.seam]));
    const RigidModel& model = *island_.model;
    const Cluster& shape = *cluster_.state.shape;
    const double reach = wave_reach(model);
    for (auto& [seam, arrival] : overloaded_) {
      if (utilisation(seam, 0) > 1) continue;  // by loads that reached it before
      double distance = reach;
      for (const std::uint32_t piece : sources) {
        const bool is_own = seams()[seam].a == piece || seams()[seam].b == piece;
        const Vec3& place = model.scene.joints[seams()[seam].joint].anchor;
        distance = std::min(distance, is_own ? 0 : length(place - shape.placed(piece).position));
      }
      arrival = distance / reach * (1 - 1 / excess);
    }
  }

  bool is_wrong(std::size_t seam, double level) const {
    if (seams()[seam].kind == SeamKind::kBond) return false;
    const double tension = frame().layer(seam).tension(stress(seam, level));
    return (seams()[seam].kind == SeamKind::kClosedCrack ? tension : -tension) > kWrongCrackStress;
  }

  // Seams are by rising joint, and a new cluster may have fewer.
  std::vector<Twist> slips_by_seam() const {
    std::vector<Twist> slips;
    for (const auto& [joint, slip] : slips_) {
      if (slips.size() < seams().size() && seams()[slips.size()].joint == joint) slips.push_back(slip);
    }
    return slips;
  }

  // Leaves no stresses if all the bonds hold, if the cluster must wait, or if the loads have changed too little to
  // break anything.
  void solve() {
    ClusterState& state = cluster_.state;
    last_.clear();
    overloaded_.clear();
    const double now = island_.time + island_.model->instant();
    if (state.shape->all_hold_until() > now) return;
    if (may_wait_ && must_wait(state, island_.time)) {
      island_.stillness.still_for = 0;
      return;
    }
    std::vector<Wrench> loads = loads_at(state, added_, 1);
    if (slips_.empty() && state.utilisation + state.shape->greatest_effect(state.solved_loads, loads) < 1) return;
    if (!std::exchange(state.is_solved, true)) {
      state.paid_at = std::max(state.paid_at, island_.time) +
                      std::min(kMostSecondsForARound, kSecondsForEachPiece * state.shape->size());
    }
    ElasticFrame& elastic = frame();
    last_ = elastic.stresses(loads, slips_by_seam());
    double worst = 0;
    for (std::uint32_t s = 0; s < last_.size(); ++s) {
      if (seams()[s].kind != SeamKind::kBond || state.shape->holds_until(seams()[s]) > now) continue;
      double own = elastic.layer(s).utilisation_bound(last_[s]);
      if (own > kHarmlessUtilisation) own = elastic.layer(s).utilisation(last_[s]);
      if (own > 1) overloaded_.push_back({s});
      worst = std::max(worst, own);
    }
    if (is_overloaded()) first_ = loads == state.loads && slips_.empty() ? last_ : elastic.stresses(state.loads);
    if (is_overloaded()) time_arrivals();
    if (!slips_.empty()) return;
    state.solved_loads = std::move(loads);
    state.utilisation = worst;
  }

  // Breaks the bonds, and opens or closes each crack as its stress asks.
  void change(double level, double time, std::span<const std::uint32_t> breaking) {
    const std::shared_ptr<const Cluster> old = cluster_.state.shape;
    std::vector<Seam> changed(seams().begin(), seams().end());
    for (const std::uint32_t s : breaking) {
      log_break(island_, cluster_, changed[s], stress(s, level), island_.time);
      changed[s].kind = SeamKind::kOpenCrack;
    }
    for (std::size_t s = 0; s < changed.size(); ++s) {
      if (changed[s].kind == SeamKind::kBond) continue;
      changed[s].kind = frame().layer(s).tension(stress(s, time)) < 0 ? SeamKind::kClosedCrack : SeamKind::kOpenCrack;
    }
    std::vector<ClusterState> parts = parts_of(cluster_.state, std::move(changed), island_.time);
    const auto first_anchor = [](const Cluster& shape) { return shape.whole().is_held ? shape.anchors()[0] : kNone; };
    if (parts.empty() || parts[0].shape->size() < old->size() || first_anchor(*parts[0].shape) != first_anchor(*old)) {
      split_ = std::move(parts);
      return;
    }
    parts[0].loads = std::move(cluster_.state.loads);
    cluster_.state = std::move(parts[0]);
    solve();
  }

  Island& island_;
  IslandCluster& cluster_;
  const AddedLoad& added_;
  bool may_wait_ = true;
  int rounds_ = 0;
  std::vector<std::pair<std::uint32_t, Twist>> slips_;  // with their joints
  std::vector<SeamStress> first_, last_;                // by seam, at the levels 0 and 1
  std::vector<Overload> overloaded_;
  std::vector<std::uint32_t> breaking_;
  std::optional<std::vector<ClusterState>> split_;
};

}  // namespace

BorneLoad raise_loads(Island& island, std::span<AddedLoad> added, bool is_trial) {
  std::vector<bool> is_waiting;
  for (AddedLoad& load : added) {
    const ClusterState& state = island.clusters[load.cluster].state;
    for (std::uint32_t i = 0; load.is_sudden && i < load.loads.size(); ++i) {
      if (load.loads[i].linear != Vec3{}) load.struck.push_back(i);
    }
    if (!load.loads.empty()) state.shape->relieve(load.loads);
    is_waiting.push_back(must_wait(state, island.time));
  }
  if (const BorneLoad spalled = spall(island, added, is_waiting); spalled.splits) return spalled;

  std::vector<LoadedCluster> clusters;
  clusters.reserve(added.size());
  for (const AddedLoad& load : added) clusters.emplace_back(island, load, !is_trial);

  // All rise together, since a load on one may come through another.
  BorneLoad borne;
  for (double level = 0; !borne.splits && std::ranges::any_of(clusters, &LoadedCluster::is_overloaded);) {
    double time = 1;
    for (const LoadedCluster& cluster : clusters) time = cluster.first_failure(level, time);
    double next = time;
    for (LoadedCluster& cluster : clusters) next = std::min(next, cluster.choose_bonds(level, time));
    level = next;
    for (LoadedCluster& cluster : clusters) cluster.crack(level, time);
    if (std::ranges::any_of(clusters, &LoadedCluster::has_split)) borne = {true, level};
  }
  if (is_trial && !borne.splits) return borne;

  std::vector<ClusterSplit> splits;
  for (std::size_t c = 0; c < clusters.size(); ++c) {
    if (clusters[c].has_split()) {
      splits.push_back(clusters[c].take_split());
    } else if (!added[c].loads.empty()) {
      ClusterState& state = island.clusters[added[c].cluster].state;
      state.loads = loads_at(state, added[c], borne.share);
    }
  }
  if (borne.splits) split_clusters(island, splits);
  return borne;
}

}  // namespace kiln
