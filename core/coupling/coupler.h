// Steps the subsystems after the rigid bodies, applies their coupling forces to the bodies, and adds them to frames.
#pragma once

#include <memory>

#include "core/coupling/meetings.h"
#include "core/world/monitor.h"

namespace kiln {

class Coupler {
 public:
  // The coupling forces are written into the model, as forces on the bodies.
  Coupler(Model& model, const StoredState& start);

  bool empty() const { return members_.empty(); }
  void describe(Shot& shot) const;

  // Around the step of the bodies that has this index. A step that is `kept` can be blended from, until the next but
  // one.
  void before_step(const State& state, std::int64_t index, bool kept);
  void after_step(State& state, std::int64_t index, StepLog& log, Monitor& monitor);

  // Those that felt a coupling force in the last step.
  const std::vector<BodyId>& pushed_bodies() const { return pushed_; }
  // Takes the coupling forces out of the model until the next step.
  void withhold_forces();

  // Gives the frame the subsystems as they are a `share` of the way through a step, and returns their part of its
  // metrics. The step must have been kept, and the next too unless the share is 0.
  FrameMetrics add_to_frame(std::int64_t index, double share, Frame& frame) const;

  // A frame with only the subsystems, as they are between two steps.
  Frame points_now() const;

  std::vector<const Subsystem*> members() const;

 private:
  friend struct SavedFields;

  // The force of one subsystem on one body, as an acceleration.
  struct CouplingForce {
    Twist assumed;  // by the body's next step
    Twist last;     // as it was in the last one
  };
  struct Member {
    std::unique_ptr<Subsystem> subsystem;
    std::map<BodyId, CouplingForce> coupling_forces;
    std::array<SubsystemSample, 2> kept;  // by the parity of the step
  };

  std::optional<Obstacle> obstacle(const State& state, const Member& member, BodyId body) const;
  std::vector<Obstacle> obstacles_in(const State& state, const Member& member, const Aabb& box) const;
  Twist limit_gain(const BodyState& body, BodyId id, const Twist& assumed, Twist gained, double dt) const;
  void react(State& state, const Reaction& reaction, CouplingForce& coupling_force) const;
  void take_reactions(State& state, Member& member, std::span<const Reaction> reactions, StepLog& log);
  void pass_coupling_forces(const State& state, BodyId body);

  Model& model_;
  std::vector<Member> members_;
  Meetings meetings_;
  std::vector<double> volumes_;        // by shape: of those of dynamic bodies, if there are liquids
  double start_ = 0;                   // of the step in progress
  std::vector<Motion> start_motions_;  // by body
  std::vector<Role> start_roles_;
  std::vector<BodyId> pushed_;
};

}  // namespace kiln
