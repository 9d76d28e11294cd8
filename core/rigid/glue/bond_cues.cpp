#include "core/rigid/glue/bond_cues.h"

#include "core/rigid/glue/bond_breaks.h"
#include "core/rigid/glue/island_clusters.h"

namespace kiln {
namespace {

// A front reaches each of thousands of bonds at its own time, and every stop costs a substep of the whole island. So
// releases that lie within this many seconds for each of its bodies share the stop of the last. It is chosen to keep
// an island of 50 within 0.1 ms, and one of 2,000 at about one stop in a step.
constexpr double kSharedStopForEachBody = 2e-6;

double first_after(std::span<const double> rising, double time) {
  const auto found = std::ranges::upper_bound(rising, time);
  if (found == rising.end()) return kInfinity;
  return *found;
}

double next_release(const Island& island) {
  double first = kInfinity;
  for (const IslandCluster& cluster : island.clusters)
    first = std::min(first, first_after(cluster.state.shape->release_times(), -kInfinity));
  const double instant = island.model->instant();
  const double limit = std::min(first + kSharedStopForEachBody * island.size(), island.end - instant);
  if (first <= island.time + instant || first >= limit) return first;
  double last = first;
  for (const IslandCluster& cluster : island.clusters) {
    const std::span<const double> times = cluster.state.shape->release_times();
    const auto beyond = std::ranges::lower_bound(times, limit);
    if (beyond != times.begin()) last = std::max(last, *(beyond - 1));
  }
  return last;
}

bool has_loads(const IslandCluster& cluster) {
  return std::ranges::any_of(cluster.state.loads, [](const Wrench& load) { return load != Wrench{}; });
}

// The parts keep their loads, or a front that passes would keep the rest of the glue from ever feeling its weight.
std::vector<ClusterState> parts_after_release(Island& island, const IslandCluster& cluster, double now) {
  const Cluster& shape = *cluster.state.shape;
  std::vector<Seam> seams(shape.seams().begin(), shape.seams().end());
  for (Seam& seam : seams) {
    const double time = shape.joint_of(seam).cues.release_time;
    if (seam.kind != SeamKind::kBond || time > now) continue;
    // A bond whose time came before its bodies were there, or free, lets go when they are.
    log_break(island, cluster, seam, {}, std::max(time, island.start));
    seam.kind = SeamKind::kOpenCrack;
  }
  return parts_of(cluster.state, std::move(seams), island.time, cluster.state.loads);
}

}  // namespace

double next_bond_cue(const Island& island, double after) {
  double next = next_release(island);
  for (const IslandCluster& cluster : island.clusters)
    next = std::min(next, first_after(cluster.state.shape->hold_ends(), after));
  return next;
}

void take_bond_cues(Island& island, double after) {
  const double now = island.time + island.model->instant();
  std::vector<ClusterSplit> splits;
  bool has_cue = false;
  for (std::uint32_t c = 0; c < island.clusters.size(); ++c) {
    IslandCluster& cluster = island.clusters[c];
    const Cluster& shape = *cluster.state.shape;
    if (first_after(shape.release_times(), -kInfinity) <= now) {
      splits.push_back({c, parts_after_release(island, cluster, now)});
    } else if (first_after(shape.hold_ends(), after) <= now) {
      cluster.state.utilisation = std::max(cluster.state.utilisation, 1.0);  // it left out the bonds that held
    } else {
      continue;
    }
    has_cue = true;
  }
  if (!has_cue) return;
  island.stillness.still_for = 0;
  // Glue that has slept since the shot began has no loads yet, and they must not take kLoadSmoothing to rise.
  if (std::ranges::none_of(island.clusters, has_loads)) island.first_loads_at = island.time;
  if (!splits.empty()) split_clusters(island, splits);
}

bool has_loosening_chunk(const Island& island) {
  return std::ranges::any_of(island.clusters, [&](const IslandCluster& cluster) {
    return cluster.state.shape->loosens_until() > island.time;
  });
}

}  // namespace kiln
