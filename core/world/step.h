#pragma once

#include <memory>
#include <mutex>

#include "core/world/contact_filter.h"
#include "core/world/cued_step.h"
#include "core/world/islands.h"
#include "core/world/kinematic_bodies.h"
#include "core/world/snapshot.h"
#include "core/world/stage_clock.h"
#include "core/world/support_loads.h"

namespace kiln {

// Holds only scratch memory and the deforming colliders, so one stepper can serve a state and its copies in any order.
class Stepper {
 public:
  Stepper(const Model& model, StageClock& clock);

  // Takes `state` to the time `until`. Throws StepFailure. Asking for a snapshot does not change the outcome.
  StepLog step(State& state, double until, Snapshot* snapshot = nullptr);

  // Takes a snapshot, and leaves `state` fit for nothing.
  StepLog observe(State& state, Snapshot& snapshot);

  // Rising: the bodies that a cue inside the last step bore on.
  const std::vector<BodyId>& cued_bodies() const { return cued_; }

  void set_contact_filter(ContactFilter filter) { filtered_.filter = std::move(filter); }

  // In its form for the last step, if it deforms.
  const Collider& collider_of(BodyId body) const;

 private:
  friend struct SavedFields;

  struct Worker {
    Island island;
    IslandStepper stepper;
    CuedStepper cued;
  };
  struct Outcome {
    double needed_margin = 0;
    bool knew_neighbours = false;  // only a new one would change the outcome
    bool touched = false;
    bool stale_contacts = true;  // as in Island, and so is the next
    int implicit_retries = 0;
    double woke_at = 0;  // of a sleeper that a cue held back; see CuedStepper
    bool cued = false;
    bool may_stand = false;  // although it left its margin, if it missed no contact
  };

  void apply_cues(State& state, StepLog& log);
  void begin_snapshot(const State& state, Snapshot& snapshot);
  std::vector<Cue> apply_keyframes(State& state, double until, Snapshot* snapshot, StepLog& log);
  bool detect_collisions(State& state, double until, int attempt, std::vector<BodyId>& pending, StepLog& log);
  void drop_those_that_stand(const State& state, double dt, std::size_t escaped, std::vector<BodyId>& pending) const;
  void build_islands(const State& state);
  IslandStepOptions options_for(int attempt, Snapshot* snapshot) const;
  void finish_snapshot(const State& state, Snapshot& snapshot) const;
  void step_islands(State& state, double until, std::span<const BodyId> bodies, const IslandStepOptions& options);
  void prefetch_after(const State& state, const std::vector<bool>& wanted, std::size_t index) const;
  void step_wanted(State& state, double until, const std::vector<bool>& wanted, const IslandStepOptions& options);
  void step_island(State& state, double until, std::size_t index, const IslandStepOptions& options, Worker& worker);

  std::vector<BodyId> find_misjudged(State& state, double until);
  void commit(State& state, double until, StepLog& log);
  void commit_cues(State& state, StepLog& log);
  void commit_joints(State& state);
  void add_island_logs(StepLog& log) const;

  const Model& model_;
  StageClock& clock_;
  DeformedColliders deformed_;
  InnerCues inner_cues_;
  std::vector<BodyId> cued_;
  NearPairs near_;
  FilteredPairs filtered_;
  Islands islands_;
  SupportLoads support_loads_;
  std::vector<BodyState> stepped_;    // by body
  std::vector<Outcome> outcomes_;     // by body
  std::vector<Boxed<StepLog>> logs_;  // by body, for the first of each island
  std::vector<JointState> joint_outcomes_;
  std::vector<Vec3> joint_force_outcomes_;
  Worker for_largest_;  // so that only one grows to the size of the largest island
  std::mutex idle_guard_;
  std::vector<std::unique_ptr<Worker>> idle_;
};

}  // namespace kiln
