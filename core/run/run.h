// A simulation in progress, on the physics clock. Baking and settling both drive one.
#pragma once

#include <utility>

#include "core/coupling/coupler.h"
#include "core/run/bake.h"
#include "core/run/direct/script.h"
#include "core/world/trigger_watch.h"

namespace kiln {

class Run {
 public:
  // `total_seconds` is for reports of progress. The arguments must outlive the run.
  Run(const SceneDescription& scene, const RunOptions& options, double total_seconds, std::vector<Collider> built = {});

  void step();

  // If set, it is called with each state that is about to take the step of that index, or a part of it.
  std::function<void(std::int64_t step, State&, StepLog&)> edit;
  void set_contact_filter(ContactFilter filter) { stepper_.set_contact_filter(std::move(filter)); }

  // For a run that takes no frames: the bodies as a frame would show them now, and then their colliders.
  std::vector<BodySample> look_ahead();
  const Collider& collider_ahead(BodyId body) const { return stepper_.collider_of(body); }

  // The frame at a time no earlier than the last one asked for. Asking changes nothing that is simulated: a time
  // between two steps is reached by a copy of the state, or blended from them. `between_steps` is called on the way,
  // wherever the run can be saved; once restored, it is asked for the same frame again.
  const Frame& frame_at(const SampleTime& when, const std::function<void()>& between_steps = {});

  // The bodies whose samples in that frame may differ from those in the one before; all, if this run has made no other.
  std::span<const BodyId> changed_in_frame() const { return changed_; }
  // Moves them out of the last frame, since they may be many.
  std::vector<ParticleSample> take_particles() { return std::exchange(frame_.particles, {}); }

  AirSample take_air() { return std::exchange(frame_.air, {}); }

  std::int64_t frames_taken() const { return frames_; }

  // The report up to the last frame.
  Report finish();

  // Charges the time since the last step to the output.
  void wrote_output() { clock_.charge(Stage::kOutput); }

  const Model& model() const { return model_; }
  Model& model() { return model_; }
  const Coupler& subsystems() const { return subsystems_; }
  const State& state() const { return state_; }
  State& state() { return state_; }                       // for edits between steps
  const Snapshot& snapshot() const { return snapshot_; }  // of the last frame
  Monitor& monitor() { return monitor_; }
  Script& script() { return script_; }

 private:
  friend struct SavedFields;

  // What it takes to simulate a frame inside a step that has been taken.
  struct KeptStep {
    std::optional<State> start;  // only if a frame may fall inside it
    std::vector<BodyId> pushed;  // rising: by a subsystem, directly or not
    std::vector<BodyId> cued;    // rising
  };

  double time_of(std::int64_t step) const { return static_cast<double>(step) / model_.accuracy.step_rate; }
  // A subsystem's state is too large to copy, so with one the run steps past each frame, as draft does.
  bool steps_past_frames() const { return model_.accuracy.blends_frames || !subsystems_.empty(); }
  double steps_between_frames() const;
  void take_step(Snapshot* snapshot, bool keeps_start = false);
  State edited_copy(const State& state, std::int64_t step);
  BodySample sample_of(BodyId id, const Snapshot& snapshot) const;
  void log_steps_before(std::int64_t step);
  void simulate_frame(const SampleTime& when, std::int64_t step, bool on_step);
  void blend_frame(const SampleTime& when, std::int64_t step, bool on_step);
  void mix_frame(const SampleTime& when, std::int64_t step, const FrameMetrics& of_subsystems);
  void fill_frame(const SampleTime& when, const State& state, const StepLog& log,
                  const FrameMetrics& of_subsystems = {});
  [[noreturn]] void fail(const StepFailure& failure, double time) const;

  const RunOptions& options_;
  double total_seconds_;
  StageClock clock_;
  Model model_;
  Coupler subsystems_;
  State state_;
  Stepper stepper_;
  Monitor monitor_;
  TriggerWatch triggers_{model_};
  Script script_;
  std::int64_t steps_ = 0, frames_ = 0;
  std::vector<StepLog> unlogged_;  // of the last steps: a frame's own go past it, and count only if the run goes on
  std::array<KeptStep, 2> kept_;   // the last two, by parity
  std::vector<Snapshot> ends_;     // to blend frames from: of the last two steps that were asked for one, by parity
  std::vector<Pose> first_pivots_;
  Snapshot snapshot_, other_snapshot_;
  Frame frame_;
  Versions shown_versions_;  // of the bodies in that frame
  std::vector<BodyId> changed_;
};

}  // namespace kiln
