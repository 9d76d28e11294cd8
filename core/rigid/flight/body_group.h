// Bodies that springs join, or one body alone, as a system for the integration schemes.
#pragma once

#include "core/integrate/phase.h"
#include "core/math/block_cholesky.h"
#include "core/rigid/flight/force_model.h"
#include "core/rigid/flight/free_motion.h"

namespace kiln {

struct GroupMember {
  BodyId id = kNone;
  Motion* motion = nullptr;              // where it starts, and where the result goes
  const Composite* composite = nullptr;  // if it is one, `id` is that of its first piece
  const BodyInertia* inertia = nullptr;
  double linear_damping = 0, angular_damping = 0;
  Quat base;        // the rotation that its turn is measured from
  double size = 0;  // its radius of gyration
  Quat base_at_switch;
  Vec3 shift_at_switch;  // where switch_forces last found it inside or outside each region
  // At the state that was evaluated last:
  Motion now;  // with the shift for a position
  Load load;

  // Calls visit(piece) for each of a composite's, or for the body itself.
  template <class Visit>
  void for_pieces(const Visit& visit) const {
    if (composite == nullptr) return visit(Composite::Piece{id});
    for (const Composite::Piece& piece : composite->pieces) visit(piece);
  }
  // Where a piece's centre of mass starts.
  Vec3 start_of(const Composite::Piece& piece) const {
    return composite == nullptr ? motion->pose.position : to_parent(motion->pose, piece.frame.position);
  }
};

// Member i has two phases. Phase 2i is its shift from where it started, which is as exact far from the origin as near
// it, and its velocity. Phase 2i + 1 is its turn and its angular velocity, along its principal axes.
class BodyGroup {
 public:
  // The members need their `id`, by which they are sorted, their `motion` and any `composite`.
  BodyGroup(const ForceModel& model, std::span<GroupMember> members, double time);

  std::span<GroupMember> members() const { return members_; }
  void load_state(std::span<Phase> state) const;
  void store_state(std::span<const Phase> state) const;

  // Decides which forces act on each member. They then stay on or off, which keeps the derivative smooth.
  void switch_forces(double time, std::span<const Phase> state);
  bool is_on(const Field& field, const GroupMember& member, const Composite::Piece& piece) const;

  // The stiffness and damping at the state that was evaluated last.
  void append_compliances(std::vector<Compliance>& out) const;

  // See core/integrate/phase.h and backward_euler.h.
  void rates(double time, std::span<const Phase> state, std::span<Phase> out);
  void recentre(std::span<Phase> state);
  double scale(std::size_t phase) const { return phase % 2 == 0 ? members_[phase / 2].size : 1; }
  bool has_springs() const { return !links_.empty(); }
  void linearise(double time, std::span<const Phase> state, double h);
  void precondition(std::span<Phase> state);
  bool gains_energy(double time, std::span<const Phase> before, std::span<const Phase> after, double h);

 private:
  struct Link {
    const Spring* spring = nullptr;
    std::array<std::uint32_t, 2> members{};  // kNone for an end that is fixed or follows keys
    std::array<Vec3, 2> anchors;             // in the members' frames
    // At the state that was evaluated last:
    std::array<Vec3, 2> arms;
    Vec3 direction;  // from the first end to the second
    double length = 0, tension = 0;

    bool is_inner() const { return members[0] != kNone && members[1] != kNone; }
  };

  std::uint32_t index_of(BodyId body) const;
  Vec3 anchor_on(std::uint32_t member, const SpringEnd& end) const;
  Load load_on(const GroupMember& member, const Composite::Piece& piece, double time) const;
  void link_springs(double time);
  void evaluate(double time, std::span<const Phase> state);
  void stretch(Link& link, double time) const;
  void add_to_matrix(const Compliance& row, double weight, std::size_t& pair);

  const ForceModel& model_;
  std::span<GroupMember> members_;
  std::vector<Link> links_;  // the inner ones first
  double switch_time_ = 0;
  bool has_composites_ = false;

  // For backward Euler with springs.
  std::vector<Compliance> rows_;
  BlockCholesky matrix_;
  bool factorised_ = false;
  std::vector<Vec6> solution_;
};

}  // namespace kiln
