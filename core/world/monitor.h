// Watches a run's steps and frames, and makes its report, warnings and metrics of them.
#pragma once

#include <set>
#include <tuple>

#include "core/world/step.h"

namespace kiln {

class Monitor {
 public:
  explicit Monitor(const Model& model);

  // A step that began at `time`.
  void add_step(double time, StepLog log);

  // Fills the frame's metrics, events and warnings. `log` is that of the step which took the snapshot.
  // Bodies that are not among `changed` are at rest, as they were in the last frame.
  void add_frame(const Snapshot& snapshot, std::span<const BodyId> changed, const StepLog& log,
                 const FrameMetrics& of_subsystems, Frame& frame);

  // About a deformable, a set of particles or a liquid, and perhaps a body too.
  void warn_of_object(const std::string& kind, double time, const std::string& object, BodyId body,
                      const std::string& message);

  // Drops the events so far, which fall before the first frame.
  void skip_events_before(double time);

  // For a run that takes no frames, and may have no end: the events since the last call. Lists that only a report shows
  // are dropped.
  std::vector<Event> take_events();
  std::span<const Warning> warnings() const { return report_.warnings; }

  Report finish(std::uint32_t awake_bodies, const StageClock& clock);

  // The first frame that shows what happened at `time`.
  double frame_at(double time) const;

 private:
  friend struct SavedFields;

  void warn(const std::string& kind, double time, BodyId a, BodyId b, const std::string& message,
            const std::string& object = {});
  void add_overlaps(double time, const StepLog& log);
  void add_energy(const Snapshot& snapshot, std::span<const BodyId> changed, const FrameMetrics& of_subsystems,
                  Frame& frame);
  std::string name_of(BodyId body) const;
  std::string names_of(BodyId a, BodyId b) const;
  std::string length_of(double length) const;

  const Model& model_;
  Report report_;
  std::vector<Event> events_;
  std::size_t warnings_given_ = 0;
  std::set<std::tuple<std::string, BodyId, BodyId, std::string>> warned_;
  std::map<std::string, int> warnings_of_kind_;
  double residual_since_frame_ = 0;
  std::vector<double> energies_;       // by body, in the last frame
  std::vector<std::uint8_t> counted_;  // the same: whether it was dynamic
};

}  // namespace kiln
