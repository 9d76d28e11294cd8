// Turns an island's contacts into a solver's problem, and its answer back into velocities and impulses.
#pragma once

#include "core/base/parallel.h"
#include "core/rigid/contact/pinned_contacts.h"
#include "core/solver/solver.h"

namespace kiln {

// What one solve asks of one contact. Vectors are along world axes.
struct ContactTarget {
  Vec3 bias;  // added to the bodies' own relative velocity; the sum must not close, nor slide unless friction gives way
  double friction = 0;
  Vec3 guess;  // the warm start, as an impulse

  // Leaves the contact out, as one that is far off.
  static ContactTarget ignore(const Contact& contact) { return {contact.normal * 1e30}; }
};

// The same for one block of a joint, along its rows. By default it is left out.
struct LinkTarget {
  Vec3 bias;
  double low = 0, high = 0, radius = 0;  // bounds on the impulse along x, and across it
  double compliance = 0;
  Vec3 guess;
};

// The mean overlap limit of a churning island that has glue, and else infinity. Rubble that is wedged between clusters
// must pass the whole load on to their glue, or it only overlaps. So its solves go on while they would break this.
double rubble_overlap_limit(const Island& island);

class ContactProblem {
 public:
  // Takes all the pairs, joints and bodies of the island, or only the given ones and their bodies. Resistance to
  // rolling is a part of the problem if it has a `resist_for` to act in, in seconds.
  void choose_all(const Island& island, double resist_for = 0);
  void choose(const Island& island, std::span<const std::uint32_t> pairs, std::span<const std::uint32_t> joints);

  // Fills the rows, with target_of(pair, contact) for each contact.
  template <class TargetOf>
  void build(const Island& island, const TargetOf& target_of) {
    pinned_.find(island);
    for_groups(island, [&](const IslandPair& pair, const Group& group) {
      ContactPoint* point = &problem_.points[group.first];
      for (Contact& contact : pair.contacts()) {
        const ContactTarget target =
            pinned_.has(pair, contact) ? ContactTarget::ignore(contact) : target_of(pair, contact);
        *point++ = {contact.normal, contact.arm_a, contact.arm_b, target.bias, target.guess, target.friction};
      }
      if (group.kind == GroupKind::kResistedContacts) set_resistance(pair, group);
      if (is_glued(pair)) shift_arms(pair, group);
    });
  }

  // The same with target_of(joint, block) for the joints, where `block` is into the island's.
  template <class TargetOf>
  void build_joints(const Island& island, const TargetOf& target_of) {
    parallel_for(joint_of_.size(), kIslandChunk, [&](std::size_t i) {
      const IslandJoint& joint = island.joints[joint_of_[i]];
      for (std::uint32_t k = 0; k < joint.count; ++k) {
        Group& group = problem_.groups[joint_groups_[i] + k];
        const JointBlock& rows = island.joint_blocks[joint.first + k];
        if (!is_glued(joint)) {
          set_link(group, rows, joint.lever, target_of(joint, joint.first + k));
          continue;
        }
        set_link(group, shifted(joint, rows), joint.lever, target_of(joint, joint.first + k));
        own_biases_[group.first] = {};
      }
    });
  }

  void set_friction(std::uint32_t block, double friction) { problem_.points[block].friction = friction; }

  // Replaces the soft rows, which resist a change from the `reference` velocities during a step of `dt`.
  void set_soft_rows(const Island& island, std::span<const Compliance> compliances, std::span<const Twist> reference,
                     double dt);

  // Solves from the given velocities, which are by node of the island, as are all results.
  struct Scales {
    double speed = 0;                // that residuals are shares of
    bool is_strict = false;          // even at draft quality
    double intolerable = kInfinity;  // see SolveOptions
  };
  SolveResult solve(Island& island, std::span<const Twist> velocities, const Scales& scales, SolverMemory& memory);

  // Calls visit(node, change) with the change of velocity that contacts and joints give; soft rows do not count. The
  // pieces of a held cluster are passed over.
  template <class Visit>
  void for_changes(const Visit& visit) const {
    parallel_for(nodes_.size(), 4 * kIslandChunk, [&](std::size_t n) {
      const Twist change = to_world(n, changes_[n]);
      const IslandCluster* cluster = island_->cluster_at(nodes_[n].island_node);
      if (cluster == nullptr) return visit(nodes_[n].island_node, change);
      for (const std::uint32_t piece : cluster->nodes) visit(piece, Twist{change.at(offset_of(piece)), change.angular});
    });
  }
  // The same with the soft rows; only after choose_all.
  Twist whole_change_of(std::uint32_t island_node) const;

  // Scales the impulses of the contacts and joints, where glue has borne only a share of them.
  void keep_share(double share);

  // Calls visit(pair, group) on many threads. The pair's contact k is block group.first + k.
  template <class Visit>
  void for_groups(const Island& island, const Visit& visit) const {
    parallel_for(pair_of_.size(), kIslandChunk, [&](std::size_t g) {
      if (g + 8 < pair_of_.size()) island.pairs[pair_of_[g + 8]].fetch_ahead();
      visit(island.pairs[pair_of_[g]], problem_.groups[g]);
    });
  }

  const Vec3& impulse_of(std::uint32_t block) const { return problem_.points[block].impulse; }
  // Along the rows of block k of joints()[i].
  Vec3 joint_impulse_of(const Island& island, std::size_t i, std::uint32_t k) const;
  Vec3 resisting_impulse_of(const IslandPair& pair, const Group& group) const;
  double slip_speed(const Group& group, std::uint32_t block) const;

  // The rows as built, for a caller that solves them in its own way. The groups of pairs() come first, and then one for
  // each block of joints().
  Problem& rows() { return problem_; }

  std::span<const std::uint32_t> pairs() const { return pair_of_; }
  std::span<const std::uint32_t> joints() const { return joint_of_; }
  std::uint32_t first_block_of(std::size_t group) const { return problem_.groups[group].first; }
  std::size_t contact_block_count() const { return problem_.points.size(); }
  std::size_t block_count() const { return block_count_; }
  PairPeak worst_of(const Island& island, const Residual& residual) const;

 private:
  struct Member {
    std::uint32_t island_node = 0;
    double inverse_root_mass = 0;
  };

  struct Tally {
    std::uint32_t groups = 0, blocks = 0, contacts = 0;

    void add(const Tally& more) {
      groups += more.groups;
      blocks += more.blocks;
      contacts += more.contacts;
    }
  };

  std::uint32_t blocks_of(const IslandPair& pair) const;
  Group group_of(const IslandPair& pair, std::uint32_t node_a, std::uint32_t node_b, const Tally& before) const;
  void add_all_pairs(const Island& island);
  void add_joint(const Island& island, std::uint32_t joint, std::uint32_t node_a, std::uint32_t node_b);
  void route_through_idler(const Island& island, const IslandJoint& gear, std::uint32_t carrier);
  void set_link(Group& group, const JointBlock& rows, double lever, const LinkTarget& target);
  double scale_of(std::uint32_t node) const { return node == kNone ? 0 : nodes_[node].inverse_root_mass; }
  void prepare_nodes(const Island& island);
  void set_resistance(const IslandPair& pair, const Group& group);
  void make_room();
  NodeVelocity to_scaled(std::size_t node, const Twist& velocity) const;
  Twist to_world(std::size_t node, const NodeVelocity& velocity) const {
    return {velocity.linear * nodes_[node].inverse_root_mass, problem_.nodes[node].to_spin * velocity.angular};
  }

  Twist velocity_of(std::uint32_t node) const { return to_world(node, problem_.velocities[node]); }
  Mat3 resisted_turns(const IslandPair& pair) const;

  // The solver's node for one of the island's.
  std::uint32_t node_for(std::uint32_t island_node) const {
    if (has_islands_nodes_) return island_node;
    const std::uint32_t body = island_->rigid_body_of(island_node);
    return body == kNone ? kNone : local_node_[body];
  }
  void take_node(std::uint32_t island_node);

  // See contact_problem_clusters.cpp.
  template <class Link>
  bool is_glued(const Link& link) const {
    return island_->cluster_at(link.node_a) != nullptr || island_->cluster_at(link.node_b) != nullptr;
  }
  void prepare_cluster(std::size_t node, const IslandCluster& cluster);
  const Vec3& moments_of(std::uint32_t island_node) const;
  Vec3 offset_of(std::uint32_t island_node) const;  // from the centre of mass of its solver's node
  Twist node_velocity(std::uint32_t node, std::span<const Twist> velocities) const;
  void shift_arms(const IslandPair& pair, const Group& group);
  JointBlock shifted(const IslandJoint& joint, JointBlock rows) const;
  void bias_by_own_motion(std::span<const Twist> velocities);

  const Island* island_ = nullptr;
  bool has_islands_nodes_ = false;  // or else `local_node_` has the solver's, by the first piece of each rigid body
  std::vector<Vec3> own_biases_;    // by block: what bias_by_own_motion has added
  Problem problem_;
  Solver solver_;
  PinnedContacts pinned_;
  std::vector<Member> nodes_;
  std::vector<std::uint32_t> pair_of_;  // by group; the joints' groups come after these, and then the soft rows
  std::vector<std::uint32_t> joint_of_, joint_groups_;  // each joint, and its first group
  std::vector<Tally> tallies_;                          // by chunk of pairs
  std::vector<std::uint32_t> local_node_;
  std::vector<NodeVelocity> changes_;
  std::size_t block_count_ = 0, group_count_ = 0;  // without the soft rows
  double resist_for_ = 0;
};

}  // namespace kiln
