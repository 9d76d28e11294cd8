#include "core/rigid/glue/bearings.h"

#include "core/rigid/glue/cluster_motion.h"

namespace kiln {
namespace {

bool has_seam_with(const Cluster& shape, BodyId piece, BodyId support) {
  return std::ranges::binary_search(shape.footings(), std::pair(piece, support));
}

void add_bearings(const Island& island, const IslandPair& pair, std::vector<BearingPoint>& bearings) {
  const std::uint32_t node = std::min(pair.node_a, pair.node_b);
  const BodyId piece = island.ids[node], support = node == pair.node_a ? pair.b : pair.a;
  const IslandCluster& cluster = *island.cluster_at(node);
  const Cluster& shape = *cluster.state.shape;
  if (has_seam_with(shape, piece, support)) return;
  const auto touches = [&](const Contact& contact) { return contact.gap <= pair.state->scale.graze_depth; };
  const Quat turn = turn_since_placed(island, cluster);
  const Vec3& centre = shape.placed(std::ranges::lower_bound(cluster.nodes, node) - cluster.nodes.begin()).position;
  const auto points = static_cast<double>(std::ranges::count_if(pair.set->contacts, touches));
  for (const Contact& contact : pair.set->contacts) {
    if (!touches(contact)) continue;
    const bool is_a = node == pair.node_a;
    bearings.push_back({piece, support, centre + unrotate(turn, is_a ? contact.arm_a : contact.arm_b),
                        unrotate(turn, is_a ? -contact.normal : contact.normal),
                        square(pair.state->scale.size) / points});
  }
}

}  // namespace

void update_bearings(Island& island) {
  if (std::ranges::none_of(island.clusters, &IslandCluster::is_held)) return;
  std::vector<std::vector<BearingPoint>> found(island.clusters.size());
  for (const IslandPair& pair : island.pairs) {
    if (pair.is_inert && pair.fixed != nullptr && pair.reaction == kNone)
      add_bearings(island, pair, found[island.cluster_of[std::min(pair.node_a, pair.node_b)]]);
  }
  const auto ends = [](const BearingPoint& bearing) { return std::pair(bearing.piece, bearing.support); };
  for (std::size_t c = 0; c < found.size(); ++c) {
    ClusterState& state = island.clusters[c].state;
    std::ranges::stable_sort(found[c], {}, ends);
    if (std::ranges::equal(found[c], state.shape->bearings(), {}, ends, ends)) continue;
    const std::vector<BodyId> pieces = state.shape->piece_ids();
    const auto first_bearing = static_cast<std::uint32_t>(island.model->scene.joints.size());
    std::vector<Seam> seams(state.shape->seams().begin(), state.shape->seams().end());
    std::erase_if(seams, [&](const Seam& seam) { return seam.joint >= first_bearing; });
    for (std::uint32_t b = 0; b < found[c].size(); ++b) {
      const auto piece =
          static_cast<std::uint32_t>(std::ranges::lower_bound(pieces, found[c][b].piece) - pieces.begin());
      seams.push_back({first_bearing + b, kNone, piece, SeamKind::kClosedCrack});
    }
    state = {std::make_shared<const Cluster>(*island.model, pieces, std::move(seams), found[c]), state.loads,
             std::vector<Wrench>(pieces.size()), 0, state.paid_at};
  }
}

}  // namespace kiln
