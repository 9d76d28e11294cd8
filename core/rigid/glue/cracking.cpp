#include "core/rigid/glue/cracking.h"

#include "core/rigid/glue/cluster_motion.h"
#include "core/rigid/glue/elastic_frame.h"
#include "core/rigid/glue/island_clusters.h"

namespace kiln {
namespace {

// A round breaks the bonds whose stress is within some share of the worst. At first those are only its equals, so that
// a beam breaks in one place. Each round costs a factorisation, so the share then widens, up to a limit. The numbers
// are chosen, as a trade between the order in which bonds break and the time of a collapse.
constexpr double kEqualStress = 1e-6, kWideningByRound = 0.05, kWidestBatch = 0.3;

// A crack is opened or closed for its own sake only if it is wrong by this share of its glue's strength. It is chosen,
// as a trade between the stresses near a crack and factorising again.
constexpr double kWrongCrackStress = 0.25;

// Under this, a bound on a bond's utilisation serves as well as the value.
constexpr double kHarmlessUtilisation = 0.5;

// Metres a second: that of a bending wave of 100 Hz in concrete 0.15 m thick.
constexpr double kWaveSpeed = 300;

// A blow falls on the pieces that get this share of the greatest force. If they are more than so many, it has no place.
constexpr double kStruckShare = 0.25;
constexpr std::size_t kMostStruckPieces = 32;

std::vector<std::uint32_t> struck_pieces(const AddedLoad& added) {
  double greatest = 0;
  for (const Wrench& load : added.loads) greatest = std::max(greatest, length_squared(load.linear));
  std::vector<std::uint32_t> pieces;
  for (std::uint32_t i = 0; added.is_sudden && i < added.loads.size(); ++i) {
    if (length_squared(added.loads[i].linear) > square(kStruckShare) * greatest) pieces.push_back(i);
  }
  if (pieces.size() > kMostStruckPieces) pieces.clear();
  return pieces;
}

// One cluster under a rising load. A level is the share of the added load that is on it, and so also a time, as a share
// of kLoadSmoothing.
class LoadedCluster {
 public:
  LoadedCluster(Island& island, AddedLoad& added)
      : island_(island), cluster_(island.clusters[added.cluster]), added_(added), struck_(struck_pieces(added)) {
    const ClusterState& state = cluster_.state;
    if (!added.loads.empty()) state.shape->relieve(added.loads);
    std::vector<Wrench> loads = loads_at(1);
    if (added.slips.empty() && state.utilisation + state.shape->greatest_effect(state.solved_loads, loads) < 1) return;
    for (std::size_t s = 0; s < added.slips.size(); ++s) slips_.emplace_back(seams()[s].joint, added.slips[s]);
    solve(std::move(loads));
    // A closed crack that is being pulled would hide a load from the bonds.
    const auto is_pulled = [&](std::size_t s) { return seams()[s].kind == SeamKind::kClosedCrack && is_wrong(s, 1); };
    if (overloaded_.empty() && any_seam(is_pulled)) change(1, 1, {});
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

  // Chooses the bonds of a round. `batch` is the share of the worst stress that a bond may lack, and still break.
  // Returns the least level from `level` on at which one of them is at its strength.
  double choose_bonds(double level, double time, double batch) {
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

  void crack(double level, double time, bool may_close_first) {
    if (breaking_.empty()) return;
    // A crack that closes may spare them.
    if (may_close_first && any_seam([&](std::size_t s) { return is_wrong(s, time); })) breaking_.clear();
    change(level, time, breaking_);
  }

  std::vector<Wrench> loads_at(double level) const {
    std::vector<Wrench> loads = cluster_.state.loads;
    for (std::size_t i = 0; i < added_.loads.size(); ++i) loads[i] = loads[i] + added_.loads[i] * level;
    return loads;
  }

 private:
  // A bond that could not bear level 1.
  struct Overload {
    std::uint32_t seam = 0;
    double arrival = 0;  // of the wave
  };

  std::span<const Seam> seams() const { return cluster_.state.shape->seams(); }
  ElasticFrame& frame() const { return cluster_.state.shape->frame(); }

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
  double utilisation(std::size_t seam, double level) const { return frame().utilisation(seam, stress(seam, level)); }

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
    double excess = 1;
    for (const Overload& bond : overloaded_)
      excess = std::max(excess, frame().utilisation(bond.seam, last_[bond.seam] - first_[bond.seam]));
    const RigidModel& model = *island_.model;
    const Cluster& shape = *cluster_.state.shape;
    const double reach = kWaveSpeed * kLoadSmoothing / metres_in(model.scene.unit);
    for (auto& [seam, arrival] : overloaded_) {
      double distance = reach;
      for (const std::uint32_t piece : struck_) {
        const bool is_own = seams()[seam].a == piece || seams()[seam].b == piece;
        const Vec3& place = model.scene.joints[seams()[seam].joint].anchor;
        distance = std::min(distance, is_own ? 0 : length(place - shape.placed(piece).position));
      }
      arrival = distance / reach * (1 - 1 / excess);
    }
  }

  bool is_wrong(std::size_t seam, double level) const {
    if (seams()[seam].kind == SeamKind::kBond) return false;
    const double tension = frame().tension(seam, stress(seam, level));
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

  void solve(std::vector<Wrench> loads) {
    ClusterState& state = cluster_.state;
    ElasticFrame& elastic = frame();
    last_ = elastic.stresses(loads, slips_by_seam());
    overloaded_.clear();
    double worst = 0;
    for (std::uint32_t s = 0; s < last_.size(); ++s) {
      if (seams()[s].kind != SeamKind::kBond) continue;
      double own = elastic.utilisation_bound(s, last_[s]);
      if (own > kHarmlessUtilisation) own = elastic.utilisation(s, last_[s]);
      if (own > 1) overloaded_.push_back({s});
      worst = std::max(worst, own);
    }
    if (is_overloaded()) first_ = loads == state.loads && slips_.empty() ? last_ : elastic.stresses(state.loads);
    if (is_overloaded() && !struck_.empty()) time_arrivals();
    if (!slips_.empty()) return;
    state.solved_loads = std::move(loads);
    state.utilisation = worst;
  }

  void log_break(std::uint32_t seam, double level) {
    const Cluster& shape = *cluster_.state.shape;
    const JointDescription& joint = island_.model->scene.joints[seams()[seam].joint];
    const Quat turn = turn_since_placed(island_, cluster_);
    const Vec3& origin = island_.bodies[cluster_.nodes[0]].motion.pose.position;
    const Vec3 force = rotate(turn, stress(seam, level).linear * joint.section->area);
    island_.log.events.push_back({EventKind::kBreak, island_.time, joint.a, joint.b,
                                  origin + rotate(turn, joint.anchor - shape.placed(0).position),
                                  normalized_or(force, {}),
                                  length(force) * kLoadSmoothing * metres_in(island_.model->scene.unit), 0, kNone});
  }

  // Breaks the bonds, and opens or closes each crack as its stress asks.
  void change(double level, double time, std::span<const std::uint32_t> breaking) {
    const std::shared_ptr<const Cluster> old = cluster_.state.shape;
    std::vector<Seam> changed(seams().begin(), seams().end());
    for (const std::uint32_t s : breaking) {
      log_break(s, level);
      changed[s].kind = SeamKind::kOpenCrack;
    }
    for (std::size_t s = 0; s < changed.size(); ++s) {
      if (changed[s].kind == SeamKind::kBond) continue;
      changed[s].kind = frame().tension(s, stress(s, time)) < 0 ? SeamKind::kClosedCrack : SeamKind::kOpenCrack;
    }
    std::vector<ClusterState> parts = clusters_among(*island_.model, old->piece_ids(), changed, loads_at(level));
    const auto first_anchor = [](const Cluster& shape) { return shape.whole().is_held ? shape.anchors()[0] : kNone; };
    if (parts.empty() || parts[0].shape->size() < old->size() || first_anchor(*parts[0].shape) != first_anchor(*old)) {
      split_ = std::move(parts);
      return;
    }
    parts[0].loads = std::move(cluster_.state.loads);
    cluster_.state = std::move(parts[0]);
    solve(loads_at(1));
  }

  Island& island_;
  IslandCluster& cluster_;
  const AddedLoad& added_;
  std::vector<std::uint32_t> struck_;
  std::vector<std::pair<std::uint32_t, Twist>> slips_;  // with their joints
  std::vector<SeamStress> first_, last_;                // by seam, at the levels 0 and 1
  std::vector<Overload> overloaded_;
  std::vector<std::uint32_t> breaking_;
  std::optional<std::vector<ClusterState>> split_;
};

}  // namespace

BorneLoad raise_loads(Island& island, std::span<AddedLoad> added, bool is_trial) {
  std::vector<LoadedCluster> clusters;
  clusters.reserve(added.size());
  for (AddedLoad& load : added) clusters.emplace_back(island, load);

  // All rise together, since a load on one may come through another.
  BorneLoad borne;
  for (double level = 0; !borne.splits && std::ranges::any_of(clusters, &LoadedCluster::is_overloaded);) {
    double time = 1;
    for (const LoadedCluster& cluster : clusters) time = cluster.first_failure(level, time);
    const double batch = std::min(kWidestBatch, kEqualStress + kWideningByRound * island.crack_rounds++);
    double next = time;
    for (LoadedCluster& cluster : clusters) next = std::min(next, cluster.choose_bonds(level, time, batch));
    level = next;
    for (LoadedCluster& cluster : clusters) cluster.crack(level, time, batch < kWidestBatch);
    if (std::ranges::any_of(clusters, &LoadedCluster::has_split)) borne = {true, level};
  }
  if (is_trial && !borne.splits) return borne;

  std::vector<ClusterSplit> splits;
  for (std::size_t c = 0; c < clusters.size(); ++c) {
    if (clusters[c].has_split()) {
      splits.push_back(clusters[c].take_split());
    } else if (!added[c].loads.empty()) {
      island.clusters[added[c].cluster].state.loads = clusters[c].loads_at(borne.share);
    }
  }
  if (borne.splits) split_clusters(island, splits);
  return borne;
}

}  // namespace kiln
