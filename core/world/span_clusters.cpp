#include "core/world/span_clusters.h"

#include <set>

#include "core/rigid/glue/island_clusters.h"
#include "core/rigid/glue/whole_chunks.h"

namespace kiln {
namespace {

bool comes_or_goes(const Island& island, BodyId body) {
  const BodyDescription& description = island.model->scene.bodies[body];
  const std::array times{description.appear_time, description.release_time, description.vanish_time};
  return std::ranges::any_of(times, [&](double time) { return island.start < time && time < island.end; });
}

void add_inner_pairs(Island& island, const IslandCluster& cluster) {
  const std::size_t known = island.pairs.size();
  for (const std::uint32_t node : cluster.nodes) {
    const auto is_later_piece = [&](BodyId other) {
      return other > island.ids[node] && island.cluster_at(island.node_of(other)) == &cluster;
    };
    island.find_inner_pairs(island.ids[node], is_later_piece, island.pairs);
  }
  for (IslandPair& pair : std::span(island.pairs).subspan(known)) {
    pair.node_a = island.node_of(pair.a);
    pair.node_b = island.node_of(pair.b);
    pair.summarise();
  }
}

// A piece that is present but not in the span still follows its keys, and so is an anchor.
void form_in_span(const Cluster& whole, const std::function<bool(BodyId)>& is_present,
                  const std::set<std::pair<BodyId, BodyId>>& broken, Island& span) {
  std::vector<BodyId> pieces;
  std::vector<Wrench> loads;
  std::vector<std::uint32_t> places(whole.size(), kNone);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const BodyId id = whole.whole().pieces[i].id;
    const std::uint32_t node = span.node_of(id);
    if (node == kNone) continue;
    places[i] = pieces.size();
    pieces.push_back(id);
    loads.push_back(load_on(span.bodies[node].cluster.get(), id));
    span.bodies[node].cluster.reset();
  }
  std::vector<Seam> seams;
  for (Seam seam : whole.seams()) {
    if (seam.joint >= span.model->scene.joints.size()) continue;  // bearings are found anew
    const JointDescription& joint = span.model->scene.joints[seam.joint];
    for (std::uint32_t* end : {&seam.a, &seam.b}) *end = *end == kNone ? kNone : places[*end];
    if (broken.contains({joint.a, joint.b})) seam.kind = SeamKind::kOpenCrack;
    if (seam.a != seam.b && is_present(joint.a) && is_present(joint.b)) seams.push_back(seam);
  }
  loosen_chunks(span.model->scene, seams, std::vector<bool>(pieces.size()), span.start);
  for (ClusterState& part : clusters_among(*span.model, pieces, seams, loads)) give_to_pieces(span, std::move(part));
}

}  // namespace

void SpanClusters::begin(Island& island) {
  is_cued_.clear();
  const auto is_cued = [&](BodyId body) { return comes_or_goes(island, body); };
  for (const IslandCluster& cluster : island.clusters) {
    const Cluster& shape = *cluster.state.shape;
    is_cued_.push_back(std::ranges::any_of(shape.whole().pieces, is_cued, &Composite::Piece::id) ||
                       std::ranges::any_of(shape.anchors(), is_cued));
    if (is_cued_.back()) add_inner_pairs(island, cluster);
  }
}

void SpanClusters::load(const Island& island, const std::function<bool(BodyId)>& is_present, Island& span) {
  std::set<std::pair<BodyId, BodyId>> broken;
  for (const Event& event : island.log.events) {
    if (event.kind == EventKind::kBreak && event.joint == kNone) broken.emplace(event.a, event.b);
  }
  for (std::size_t c = 0; c < island.clusters.size(); ++c) {
    if (is_cued_[c]) form_in_span(*island.clusters[c].state.shape, is_present, broken, span);
  }
  span.find_inner_pairs = island.find_inner_pairs;
  load_clusters(span);
  loaded_pairs_ = span.pairs.size();
}

void SpanClusters::store(const Island& span, Island& island) const {
  for (IslandPair pair : std::span(span.pairs).subspan(loaded_pairs_)) {
    pair.node_a = island.node_of(pair.a);
    pair.node_b = island.node_of(pair.b);
    if (!is_cued_[island.cluster_of[pair.node_a]]) island.pairs.push_back(pair);
  }
}

}  // namespace kiln
