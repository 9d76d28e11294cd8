// What makes a joint's blocks the solver's links.
#include "core/math/wide.h"
#include "core/rigid/contact/contact_problem.h"

namespace kiln {

void ContactProblem::add_joint(const Island& island, std::uint32_t joint, std::uint32_t node_a, std::uint32_t node_b) {
  if (node_a == node_b) return;  // glue has made its ends one body, or both immovable
  const IslandJoint& own = island.joints[joint];
  joint_of_.push_back(joint);
  joint_groups_.push_back(problem_.groups.size());
  for (std::uint32_t k = 0; k < own.count; ++k) {
    Group& group = problem_.groups.emplace_back();
    group.a = node_a;
    group.b = node_b;
    group.first = block_count_++;
    group.count = 1;
    group.scale_a = scale_of(node_a);
    group.scale_b = scale_of(node_b);
    group.kind = GroupKind::kLink;
    group.direct = true;
  }
  if (const BodyId carrier = carrier_of(island, own); carrier != kNone)
    route_through_idler(island, own, island.node_of(carrier));
}

// Gives the groups that were added last a node of their own to end on; see carried_gear.h.
void ContactProblem::route_through_idler(const Island& island, const IslandJoint& gear, std::uint32_t carrier) {
  constexpr double kIdlerShare = 1e-6;  // of the gear's inertia: too little to show, and far above rounding
  const std::array island_nodes{gear.node_a, gear.node_b, carrier};
  double mobility = 0;
  for (std::uint32_t k = 0; k < gear.count; ++k)
    mobility += island.mobility(island_nodes[k], {}, island.joint_blocks[gear.first + k].angular_a.x);
  const double scale = std::sqrt(mobility / kIdlerShare);
  const auto idler = static_cast<std::uint32_t>(problem_.nodes.size());
  problem_.nodes.push_back({kIdentity * scale, gear.description->anchor});
  const std::span groups = std::span(problem_.groups).last(gear.count);
  const std::array ends{groups[0].a, groups[0].b, node_for(carrier)};
  for (std::uint32_t k = 0; k < gear.count; ++k) {
    groups[k].a = ends[k];
    groups[k].scale_a = scale_of(ends[k]);
    groups[k].b = idler;
    groups[k].scale_b = scale > 0 ? scale * gear.lever : 1;
  }
}

// Turns are measured by the speed that they give at the lever, so that they compare with the other rows.
KILN_HOT void ContactProblem::set_link(Group& group, const JointBlock& rows, double lever, const LinkTarget& target) {
  Block& block = problem_.blocks[group.first];
  const auto fill = [&](const Mat3& linear, const Mat3& angular_a, const Mat3& angular_b, const LinkTarget& own) {
    block.direction = linear;
    const auto scaled = [&](std::uint32_t node, const Mat3& turns) {
      if (node == kNone) return Mat3{};
      const WideMat3 to_scaled = transposed(wide(problem_.nodes[node].to_spin));
      return narrow(WideMat3{to_scaled * turns.x, to_scaled * turns.y, to_scaled * turns.z});
    };
    block.angular_a = scaled(group.a, angular_a);
    block.angular_b = scaled(group.b, angular_b);
    block.bias = own.bias;
    block.impulse = own.guess;
    block.friction = 0;
    group.link = {own.low, own.high, own.radius, own.compliance};
  };
  if (rows.is_turn) {
    fill(rows.linear * lever, rows.angular_a * lever, rows.angular_b * lever,
         {target.bias * lever, target.low / lever, target.high / lever, target.radius / lever,
          target.compliance * lever * lever, target.guess / lever});
  } else {
    fill(rows.linear, rows.angular_a, rows.angular_b, target);
  }
  if (target.radius == 0) block.bias.y = block.bias.z = block.impulse.y = block.impulse.z = 0;
  block.impulse.x = std::clamp(block.impulse.x, group.link.low, group.link.high);
  group.along_axes = block.direction == kIdentity;
  if (group.along_axes || block.direction.x != Vec3{} || mobility(group, block, 0, 0) > 0) return;
  // Row x is off. The solver takes a block's mass from it, so it becomes a copy of a row that carries nothing.
  block.direction.x = rows.locks_across ? block.direction.y : kUnitX;
  block.angular_a.x = block.angular_a.y;
  block.angular_b.x = block.angular_b.y;
  group.link.low = group.link.high = block.impulse.x = 0;
}

Vec3 ContactProblem::joint_impulse_of(const Island& island, std::size_t i, std::uint32_t k) const {
  const IslandJoint& joint = island.joints[joint_of_[i]];
  return problem_.blocks[problem_.groups[joint_groups_[i] + k].first].impulse *
         (island.joint_blocks[joint.first + k].is_turn ? joint.lever : 1);
}

}  // namespace kiln
