// A simulation as data: a constant model, a state that can be copied, and scratch that can be thrown away.
#pragma once

#include "core/collision/broad_phase.h"
#include "core/rigid/island/island.h"
#include "core/scene/stored_state.h"

namespace kiln {

struct Cue {
  double time = 0;
  EventKind kind = EventKind::kWake;
  BodyId body = kNone;
};

struct Model : RigidModel {
  explicit Model(const SceneDescription& description, std::vector<Collider> built = {});

  std::vector<Cue> cues;                  // by time
  std::vector<BodyId> kinematic_bodies;   // the bodies that keys, deformation or a belt may move
  IndexLists joints_of;                   // by body
  IndexLists plain_joints_of;             // the same without glue
  std::vector<JointTraits> joint_traits;  // by joint, but for glue
  std::size_t dynamic_bodies = 0;         // that ever are
  std::vector<BodyPair> joint_ends;       // by joint, as in the scene, for loops that need no more of it
  std::vector<std::uint32_t> motor_joints;
  std::vector<std::pair<double, std::uint32_t>> bond_cues;  // rising: when a hold ends or a bond lets go, and the joint
  std::vector<std::uint32_t> joint_block_starts;            // by joint, and one past the last
  std::uint32_t plain_joints = 0;                           // those that are not glue, which come first
};

// Two bodies come no nearer than their travels add up to, so a pair that is far apart need not be looked at for a
// while.
struct Odometer {
  double travel = 0;   // the sum of how far any point of the body can have moved
  double horizon = 0;  // that, and all of the coming step's search; infinite if the body is moved from outside
};

// Two bodies whose fat bounds meet. Most such pairs are not near, and take no more room than this.
struct alignas(64) BroadPhasePair {
  PairMemory memory;
  Boxed<PairState> near;
  bool jointed = false;  // by something that keeps the two from colliding

  // Its contacts, if it has any.
  const ContactSet& current() const;
};

// Frames pass over this many bodies at once if none has changed.
inline constexpr std::size_t kBodiesInBlock = 64;

struct State {
  double time = 0;
  std::vector<BodyState> bodies;
  std::vector<double> changed_at;  // by body: when its motion or role last did, so that frames can pass over the rest
  std::vector<double> block_changed_at;  // the latest of those in each block
  std::vector<Placement> placements;
  std::vector<Odometer> odometers;  // as of the placements
  std::vector<BodyId> awake;        // rising
  BroadPhase broad_phase;
  std::vector<BroadPhasePair> pairs;  // by PairId
  std::vector<double> apart_until;    // by PairId: the least sum of travels at which it could touch
  std::vector<JointState> joints;
  std::vector<Vec3> joint_forces;  // by block
  std::size_t next_cue = 0;
  std::vector<Nudge> nudges;                    // by time, past ones too
  std::vector<std::vector<char>> wet_vertices;  // by vessel: where water has been; see forces/hollows.h
};

// The body's joints that are glue.
inline std::span<const std::uint32_t> bonds_of(const Model& model, BodyId body) {
  return model.joints_of[body].subspan(model.plain_joints_of[body].size());
}

// All those of the body's cluster; none if it is loose.
std::span<const Composite::Piece> pieces_with(const BodyState& body);

// Calls visit(joint, other end) for those of the body's `joints` that hold: not broken, and with both ends present.
template <class Visit>
void for_joints(const Model& model, const State& state, BodyId body, std::span<const std::uint32_t> joints,
                const Visit& visit) {
  for (const std::uint32_t joint : joints) {
    const BodyPair& ends = model.joint_ends[joint];
    const BodyId other = ends.a == body ? ends.b : ends.a;
    if (!state.joints[joint].broken && (other == kNone || state.bodies[other].role != Role::kAbsent))
      visit(joint, other);
  }
}

// The same for all of them but glue.
template <class Visit>
void for_joints(const Model& model, const State& state, BodyId body, const Visit& visit) {
  for_joints(model, state, body, model.plain_joints_of[body], visit);
}

// Calls visit(other) for the bodies that springs, joints and glue tie `body` to. The pieces of a cluster count as tied
// to its first.
template <class Visit>
void for_partners(const Model& model, const State& state, BodyId body, const Visit& visit) {
  if (!model.scene.springs.empty()) {
    for (const BodyId partner : model.free_motion.sprung_to(body)) visit(partner);
  }
  if (state.joints.empty()) return;
  const BodyState& own = state.bodies[body];
  const bool may_be_anchor = own.role == Role::kStatic || own.role == Role::kKeyed;
  for_joints(model, state, body, may_be_anchor ? model.joints_of[body] : model.plain_joints_of[body],
             [&](std::uint32_t /*joint*/, BodyId other) {
               if (other != kNone) visit(other);
             });
  if (!own.cluster) return;
  const std::span<const Composite::Piece> pieces = pieces_with(own);
  for (const Composite::Piece& piece : pieces[0].id == body ? pieces.subspan(1) : pieces.first(1)) visit(piece.id);
}

// Brings the contacts in `own` up to date. That is the pair's state or a copy of it, or an empty one if it has none.
Proximity collide_broad_phase_pair(const Model& model, State& state, PairId id, double dt, double speculative_margin,
                                   PairState& own, std::vector<Contact>& found);

// Lets the ends of a joint that has just broken collide again.
void release_ends(const Model& model, State& state, std::uint32_t joint);

// Such a body is absent, and in no pair, until a program that steps the world places it. They are the scene's last.
inline bool is_latent(const BodyDescription& body) { return body.appear_time == kInfinity; }

// The role that a body has when it enters the scene.
Role first_role(const Model& model, BodyId id);
BodyState initial_body(const Model& model, BodyId id);
bool ever_deforms(const Model& model, const BodyDescription& body);

// kNone if the broad phase has no such pair. One of the two must be dynamic.
PairId pair_of(const Model& model, const State& state, BodyId a, BodyId b);

// Moves a dynamic body's placement to its pose.
void update_placement(const Model& model, State& state, BodyId id, const Twist& velocity);

// Gives the bodies bounds that hold them for the next `dt`, and makes the pairs that this brings.
void update_bounds(const Model& model, State& state, std::span<const BodyId> bodies, double dt);

// The same with the bounds given.
void move_bounds(const Model& model, State& state, std::span<const BroadPhase::Move> moves);

// For frames, which pass over the bodies that have not changed.
inline void note_change(State& state, BodyId body, double time) {
  state.changed_at[body] = state.block_changed_at[body / kBodiesInBlock] = time;
}

// Adds a sleeper to the end of `state.awake`, which the caller must sort again.
void wake(State& state, BodyId body, StepLog& log);

}  // namespace kiln
