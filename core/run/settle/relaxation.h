// A state on its way to rest, through a series of runs that differ in their gravity and in what is held still.
#pragma once

#include <set>

#include "core/run/run.h"

namespace kiln {

class Settling {
 public:
  // The model is of a held scene. It and the options must outlive this.
  Settling(const Model& model, const RunOptions& options);

  // Runs until everything sleeps, for `seconds` at most. A body that cannot be parted from another is lifted out to a
  // free place nearby, or else pinned.
  void rest(const Vec3& gravity, double seconds);

  // Pinned bodies are left as they are.
  void wake(BodyId body);
  void pin_in_place(BodyId body);

  const Model& model() const { return model_; }
  // It has every dynamic body, and after a run every deformable. One that is not woken keeps its very numbers, and so
  // do its contacts.
  const StoredState& state() const { return state_; }
  const StoredBody& body(BodyId id) const { return state_.bodies[places_[id]]; }
  const std::set<BodyId>& pinned() const { return pinned_; }
  const std::set<BodyId>& woken() const { return woken_; }
  const Report& report() const { return report_; }  // of all the runs

 private:
  // Returns false if it ended early, to deal with what was stuck or swaying.
  bool run_once(const Vec3& gravity, double seconds);
  void lift_out_or_pin(const Run& run, BodyId body);
  void take_result(const Run& run);
  void add_report(Report next);

  const Model& model_;
  const RunOptions& options_;
  StoredState state_;
  std::vector<std::uint32_t> places_;  // by body, into state_.bodies
  std::set<BodyId> pinned_, woken_, lifted_;
  Report report_;
};

// As the run has them now.
StoredState stored_subsystems(const Run& run);

// The farthest that a point of the body lies from where it was, or a little more. The poses are of its principal frame.
inline double distance_between(const Model& model, BodyId body, const Pose& from, const Pose& to) {
  const double turn = 2 * length((to.rotation * conjugate(from.rotation)).vector());  // the chord of the angle
  return length(to.position - from.position) + turn * model.bodies[body].collider->radius;
}

inline double distance_between(const Model& model, const StoredBody& from, const StoredBody& to) {
  const BodyInertia& inertia = model.inertias[from.body];
  return distance_between(model, from.body, principal_pose(inertia, from.pose), principal_pose(inertia, to.pose));
}

// An overlap deeper than this is not the solver's doing.
inline double stuck_depth(const Model& model, BodyId a, BodyId b) { return 2 * model.scale_of(a, b).overlap_limit; }

// Which of two bodies that cannot be parted is to blame: the lighter, of those that can move.
inline BodyId stuck_one(const Model& model, BodyId a, BodyId b) {
  const double mass_a = model.inertias[a].mass, mass_b = model.inertias[b].mass;
  return mass_b == 0 || (mass_a > 0 && mass_a <= mass_b) ? a : b;
}

}  // namespace kiln
