// The energy of pins, with its gradient and its Hessian.
#include "core/deformable/pins.h"

namespace kiln {

// At the end of the step.
Vec3 Pins::goal_of(const Tie& tie, const Paths& paths, std::span<const Vec3> moves) const {
  Vec3 goal;
  for (const Anchor& anchor : anchors_of(tie)) {
    goal += (anchor.carrier == kNone ? paths.from[anchor.node] + moves[anchor.node]
                                     : to_parent(carriers_[anchor.carrier].end_pose(moves), anchor.to)) *
            anchor.weight;
  }
  return goal;
}

void Pins::add_tie_terms(const Tie& tie, const Paths& paths, NodeSystem& system) {
  const Vec3 gap = paths.to[tie.node] - goal_of(tie, paths, paths.moves);
  const double distance = length(gap);
  if (distance < tie.slack) return;

  // Both the spring and the damper act on the part of the gap that is beyond the slack.
  const double viscous = tie.damping / paths.dt;
  Vec3 pull;
  Mat3 stiffness;
  if (tie.slack == 0) {
    const Vec3 change = gap - tie.start_gap;
    pull = gap * tie.stiffness + change * viscous;
    stiffness = kIdentity * (tie.stiffness + viscous);
  } else {
    const double stretch = distance - tie.slack, before = std::max(length(tie.start_gap) - tie.slack, 0.0);
    const double growth = std::max(stretch - before, 0.0);  // a thread cannot push, nor can its damper
    const double tension = tie.stiffness * stretch + viscous * growth, across = tension / distance;
    const Vec3 along = gap / distance;
    pull = along * tension;
    stiffness = plus_diagonal(outer(along * (tie.stiffness + (growth > 0 ? viscous : 0) - across), along), across);
  }

  forces_[layout_.slots[tie.node]] += tie.is_firm ? -system.gradient[tie.node] : pull;
  jacobians_.assign(1, {tie.node, kIdentity});
  for (const Anchor& anchor : anchors_of(tie)) {
    const std::uint32_t node = anchor.carrier == kNone ? anchor.node : carriers_[anchor.carrier].node();
    if (node == kNone) continue;
    jacobians_.emplace_back(node, kIdentity * -anchor.weight);
    if (anchor.carrier == kNone) continue;
    const Vec3 arm = rotate(carriers_[anchor.carrier].end_pose(paths.moves).rotation, anchor.to);
    jacobians_.emplace_back(node + 1, crossing(arm * anchor.weight));
  }
  for (const auto& [node, jacobian] : jacobians_) system.gradient[node] += transposed_times(jacobian, pull);
  if (system.wants_hessian) add_tie_blocks(tie, paths, stiffness, pull, system);
}

void Pins::add_tie_blocks(const Tie& tie, const Paths& paths, const Mat3& stiffness, const Vec3& pull,
                          NodeSystem& system) {
  for (std::size_t i = 0; i < jacobians_.size(); ++i) {
    const Mat3 left = transposed(jacobians_[i].second) * stiffness;
    for (std::size_t j = 0; j <= i; ++j)
      system.add(jacobians_[i].first, jacobians_[j].first, left * jacobians_[j].second);
  }

  // A pull along an arm resists its turning. That pull is the one that the last iteration predicted; see Elastic.
  const auto turns = [&](const Anchor& anchor) {
    return anchor.carrier != kNone && carriers_[anchor.carrier].node() != kNone && anchor.to != Vec3{};
  };
  const auto arm_of = [&](const Anchor& anchor, const std::vector<Vec3>& moves) {
    return rotate(carriers_[anchor.carrier].end_pose(moves.empty() ? paths.moves : moves).rotation, anchor.to);
  };
  Vec3 swerve;  // of the goal, from the straight line that was predicted
  for (const Anchor& anchor : anchors_of(tie)) {
    if (!turns(anchor)) continue;
    const Vec3 earlier = arm_of(anchor, paths.earlier);
    swerve += earlier * (anchor.weight * dot(arm_of(anchor, paths.moves) - earlier, earlier) / length_squared(earlier));
  }
  const Vec3 predicted = pull + stiffness * swerve;
  for (const Anchor& anchor : anchors_of(tie)) {
    if (!turns(anchor)) continue;
    const Vec3 arm = arm_of(anchor, paths.moves);
    const double taut = anchor.weight * std::abs(dot(predicted, arm_of(anchor, paths.earlier)));
    const std::uint32_t node = carriers_[anchor.carrier].node() + 1;
    system.add(node, node, plus_diagonal(outer(arm * (-taut / length_squared(arm)), arm), taut));
  }
}

void Pins::add_terms(const Paths& paths, NodeSystem& system) {
  forces_.assign(layout_.deformables.size(), Vec3{});
  for (const bool firm : {false, true}) {  // a firm pin also bears what is stitched to its point
    for (const Tie& tie : ties_) {
      if (tie.is_firm == firm) add_tie_terms(tie, paths, system);
    }
  }
  for (const auto& [node, index, frame, stiffness] : clamps_) {
    const Deformable& deformable = layout_.deformable_at(node);
    const Quat now =
        from_rotation_vector(paths.moves[node]) * deformable.state.frames[layout_.own(node) - deformable.points()];
    const RodBend bend(carriers_[index].end_pose(paths.moves).rotation * frame, now, {}, stiffness);
    const std::uint32_t body = carriers_[index].node();
    system.gradient[node] += bend.gradient;
    if (body != kNone) system.gradient[body + 1] -= bend.gradient;
    if (!system.wants_hessian) continue;
    system.add(node, node, bend.hessian);
    if (body != kNone) {
      system.add(body + 1, body + 1, bend.hessian);
      system.add(body + 1, node, bend.hessian * -1);
    }
  }
}

}  // namespace kiln
