// The working copy of an island while it takes a step: bodies that may touch, and so are solved together. A body's
// index in its island is its node.
#pragma once

#include <functional>
#include <span>

#include "core/base/parallel_fold.h"
#include "core/base/prefetch.h"
#include "core/rigid/glue/cluster_state.h"
#include "core/rigid/island/node_bodies.h"
#include "core/rigid/island/step_log.h"
#include "core/rigid/joints/joint_state.h"
#include "core/rigid/keyframes.h"
#include "core/rigid/state.h"
#include "core/scene/targets.h"

namespace kiln {

// The greatest torques against rolling and against spinning, over the normal force: both are lengths.
struct Resistance {
  double rolling = 0, spinning = 0;

  bool any() const { return rolling > 0 || spinning > 0; }
};

struct IslandPair {
  BodyId a = kNone, b = kNone;
  PairState* state = nullptr;
  PairMemory* memory = nullptr;
  std::uint32_t node_a = kNone, node_b = kNone;  // places in the island; kNone for a body that it cannot move
  const Placement* fixed = nullptr;              // of that body
  std::uint32_t reaction = kNone;                // if that is a dynamic support: into the island's reactions

  // Copies from `state`, for the loops that one thread runs over a large island.
  ContactSet* set = nullptr;
  Contact* first_contact = nullptr;
  std::uint32_t contact_count = 0;
  std::uint8_t loaded_points = 0;
  bool bouncy = false, loaded = false, two_frictions = false, has_allowance = false;
  bool yields = false;    // is crushed, so its immovable side counts as standing still
  bool is_inert = false;  // glue makes both sides immovable, so it shows no contacts
  double overlap_limit = 0;
  double depth = 0;       // of overlap beyond the allowance, over the limit
  Resistance resistance;  // in this step

  std::span<Contact> contacts() const { return {first_contact, contact_count}; }
  void summarise();

  // Pairs and their contacts lie all over memory.
  void fetch_ahead() const {
    prefetch(state->surface, state->scale.dead_band, set->contacts, set->loaded);
    prefetch_all(contacts());
  }
};

// A keyframed or deforming body that the island is near.
struct KinematicBody {
  BodyId body = kNone;
  Placement placement;
  bool keyed = false;
  double form_age = 0;  // s from the time of its deformed collider to the start of the island
};

// Pieces of one cluster have no pairs. This appends, without their nodes, those of `body` with the others that `wanted`
// chooses, when the cluster splits.
using InnerPairFinder =
    std::function<void(BodyId body, const std::function<bool(BodyId)>& wanted, std::vector<IslandPair>& pairs)>;

// What an island has done in a step to a resting body that it took to be immovable; see world/supports.h.
struct SupportReaction {
  BodyId body = kNone;
  Twist impulse;     // linear, and angular about its centre of mass
  Twist of_impacts;  // a part of that
};

// Which contacts the new ones are warm-started from.
enum class WarmStart : std::uint8_t { kFromNow, kFromLastStep };

struct Island {
  const RigidModel* model = nullptr;
  std::span<const BodyId> ids;  // rising
  NodeBodies bodies;
  std::vector<char> stale_contacts;   // by node: an earlier attempt at this step may have changed its contacts
  std::vector<int> implicit_retries;  // by node: backward Euler's so far, in all attempts at this step
  std::vector<IslandPair> pairs;
  std::vector<KinematicBody> kinematic_bodies;
  std::vector<SupportReaction> reactions;
  std::vector<Twist> loads;       // by node: the accelerations from islands that it supports; empty if there are none
  std::span<const Nudge> nudges;  // of any island
  std::vector<IslandJoint> joints;
  std::vector<JointBlock> joint_blocks;
  std::vector<Vec3> joint_forces;   // by block, along its rows
  std::vector<Motion> row_motions;  // the bodies as they were when the joints' rows were last made, at row_time
  double row_time = 0;
  // Glue is not among the joints. load_clusters makes these two from the bodies, and so does each attempt at a step.
  // When a cluster splits they change, and `pairs` grows at its end.
  std::vector<IslandCluster> clusters;
  std::vector<std::uint32_t> cluster_of;  // by node, or kNone; empty if there are no clusters
  double first_loads_at = 0;              // s: when what rests counts as having long borne its load; see bond_cues.cpp
  InnerPairFinder find_inner_pairs;       // a part of an island needs a copy, and the kinematic bodies that hold it
  double start = 0, time = 0, end = 0;
  double horizon = kInfinity;  // the time up to which contacts are looked for, if that is before the end
  double lag = 0;
  SolverMemory solver;
  Stillness stillness;
  std::uint32_t struck_bodies = 0, hard_struck_bodies = 0;  // lately; see activity.h
  bool nearly_still = false;
  bool was_articulated = false;      // RK45 took the last substep
  bool touched = false;              // some contact has pushed in this step
  bool needs_ccd = false;            // has_ccd_pair, at any time in this step
  bool has_static_friction = false;  // that differs from the dynamic
  StepLog log;
  std::vector<double> swing_rates;  // scratch

  double search_time() const { return std::min(end, horizon) - time; }
  std::size_t size() const { return ids.size(); }
  std::uint32_t node_of(BodyId body) const;  // kNone if it is not here

  // The cluster that a node is a piece of, or null.
  const IslandCluster* cluster_at(std::uint32_t node) const {
    return node == kNone || cluster_of.empty() || cluster_of[node] == kNone ? nullptr : &clusters[cluster_of[node]];
  }
  // The same for all the nodes that are one rigid body: the first of them, even if it is held.
  std::uint32_t first_piece_of(std::uint32_t node) const {
    const IslandCluster* cluster = cluster_at(node);
    return cluster != nullptr ? cluster->nodes[0] : node;
  }
  // The same, but kNone for what is glued to something immovable, which passes no impulse on. Its glue still has to
  // feel the impulse, so a piece must be a node, and not `fixed`, wherever something may strike it.
  std::uint32_t rigid_body_of(std::uint32_t node) const {
    const IslandCluster* cluster = cluster_at(node);
    return cluster == nullptr ? node : cluster->is_held ? kNone : cluster->nodes[0];
  }

  // The inverse effective mass of one body along a row: its speed for a unit impulse; 0 for kNone.
  double mobility(std::uint32_t node, const Vec3& linear, const Vec3& angular) const;

  // A box that holds the body's centre of mass for the rest of the step.
  Aabb path_bounds(std::size_t node) const;
  // Whether nothing else acts on any of the bodies until then.
  bool feels_only_gravity(double until) const;

  // Puts the kinematic bodies where they are at `time`, with their velocity at `velocity_time`.
  void place_kinematic_bodies(double velocity_time, Side side);

  // Finds the contacts anew, for the search time.
  // Given `moved`, by node, it passes over the pairs of the other bodies, whose contacts must be as they were found.
  void collide(WarmStart source, std::span<const char> moved = {});

  // Notes an impulse on b at the contact, if one of the two is a support.
  void add_reaction(const IslandPair& pair, const Contact& contact, const Vec3& impulse, bool is_impact);

  void add_impact_event(const IslandPair& pair, const Contact& contact, const PendingImpact& impact);
};

// The velocity that the pair's immovable side and the drive give to b against a.
inline Vec3 imposed_velocity(const IslandPair& pair, const Contact& contact) {
  if (pair.fixed == nullptr) return contact.drive;
  if (pair.yields) return {};
  const Twist& velocity = pair.fixed->velocity;
  return contact.drive + (pair.node_b == kNone ? velocity.at(contact.arm_b) : -velocity.at(contact.arm_a));
}

// Of b against a at the contact, from twist_of(node) for the dynamic sides alone.
template <class TwistOf>
Vec3 relative_motion(const IslandPair& pair, const Contact& contact, const TwistOf& twist_of) {
  return (pair.node_b == kNone ? Vec3{} : twist_of(pair.node_b).at(contact.arm_b)) -
         (pair.node_a == kNone ? Vec3{} : twist_of(pair.node_a).at(contact.arm_a));
}

// The whole velocity of b against a at the contact, as it is expected to be in the coming substep.
inline Vec3 expected_velocity(const Island& island, const IslandPair& pair, const Contact& contact) {
  const auto expected = [&](std::uint32_t node) { return island.bodies[node].expected; };
  return relative_motion(pair, contact, expected) + imposed_velocity(pair, contact);
}

// Touching for the purpose of an impact. A contact that bears a load is, even if the step has left a trace of a gap.
inline bool is_touching(const IslandPair& pair, const Contact& contact) {
  const PairScale& scale = pair.state->scale;
  return contact.gap <= (contact.is_loaded() ? scale.graze_depth : 2 * scale.dead_band);
}

// See JointRows::carrier.
inline BodyId carrier_of(const Island& island, const IslandJoint& joint) {
  return joint.traits.is_gear ? island.model->joint_rows.carrier(joint.index) : kNone;
}

inline void displace(Pose& pose, const Twist& by) {
  pose.position += by.linear;
  pose.rotation = normalized(from_rotation_vector(by.angular) * pose.rotation);
}

// How many bodies or pairs are worth a task: chosen, as a trade between sharing the work and the cost of a task.
inline constexpr std::size_t kIslandChunk = 128;
// The same for a loop that does little with each.
inline constexpr std::size_t kCheapLoopChunk = 1024;

template <class Holds>
bool any_pair(const Island& island, const Holds& holds) {
  return parallel_any(island.pairs.size(), 2 * kCheapLoopChunk, [&](std::size_t p) { return holds(island.pairs[p]); });
}

}  // namespace kiln
