#include "core/rigid/glue/bond_breaks.h"

#include "core/rigid/glue/cluster_motion.h"
#include "core/rigid/glue/whole_chunks.h"
#include "core/rigid/island/activity.h"

namespace kiln {

std::vector<Wrench> loads_at(const ClusterState& state, const AddedLoad& added, double level) {
  std::vector<Wrench> loads = state.loads;
  for (std::size_t i = 0; i < added.loads.size(); ++i) loads[i] = loads[i] + added.loads[i] * level;
  return loads;
}

void log_break(Island& island, const IslandCluster& cluster, const Seam& seam, const SeamStress& stress, double time) {
  const Cluster& shape = *cluster.state.shape;
  const JointDescription& joint = shape.joint_of(seam);
  const Quat turn = turn_since_placed(island, cluster);
  const Vec3& origin = island.bodies[cluster.nodes[0]].motion.pose.position;
  const Vec3 force = rotate(turn, stress.linear * joint.section->area);
  island.log.events.push_back({EventKind::kBreak, time, joint.a, joint.b,
                               origin + rotate(turn, joint.anchor - shape.placed(0).position), normalized_or(force, {}),
                               length(force) * kLoadSmoothing * metres_in(island.model->scene.unit), 0, kNone});
  for (const BodyId piece : {joint.a, joint.b}) {
    if (const std::uint32_t node = island.node_of(piece); node != kNone) note_struck(island, node, true);
  }
}

std::vector<ClusterState> parts_of(const ClusterState& state, std::vector<Seam> seams, double time,
                                   std::vector<Wrench> loads) {
  const Cluster& old = *state.shape;
  loads.resize(old.size());
  loosen_chunks(old.model().scene, seams, std::vector<bool>(old.size()), time);
  std::vector<ClusterState> parts = clusters_among(old.model(), old.piece_ids(), seams, loads, old.bearings());
  const double debt = std::max(0.0, state.paid_at - time);
  for (ClusterState& part : parts) part.paid_at = time + debt * part.shape->size() / old.size();
  return parts;
}

}  // namespace kiln
