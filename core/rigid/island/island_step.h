// One step of one island: depenetration, then substeps of impacts, contact solve and integration, then sleep.
#pragma once

#include "core/rigid/contact/contact_step.h"
#include "core/rigid/contact/depenetration.h"
#include "core/rigid/contact/impacts.h"
#include "core/rigid/drives/drive_guard.h"
#include "core/rigid/island/articulated_step.h"
#include "core/rigid/island/margin_tracker.h"

namespace kiln {

struct IslandStepOptions {
  bool collide_first = false;  // the pairs' contacts are not those of the start of the step
  // If not empty: gets the bodies' motions at the start of the step, by body id, clear of overlap and with no lag.
  std::span<Motion> snapshot;
  bool snapshot_only = false;
  bool may_give_up = false;     // once it is plain that the step must be taken again
  bool rough_snapshot = false;  // saves a solve, by taking the lag from the support that the step finds
};

// Holds scratch memory only: a result never depends on an earlier call.
class IslandStepper {
 public:
  // The island has its ids, bodies, pairs, kinematic bodies and times set. Leaves the bodies as they are at its end.
  void step(Island& island, const IslandStepOptions& options);

  const MarginTracker& margins() const { return margins_; }

  // If so, the contacts of the island's own pairs were found anew whenever a body left its path.
  bool timed_every_impact() const { return timed_every_impact_; }
  // If so, the island is left half-way, and some body needs more speculative margin.
  bool gave_up() const { return gave_up_; }
  // Whether the attempt has changed the body's contacts, or shown that they must be found anew.
  bool has_stale_contacts(std::size_t node) const { return !gave_up_ || has_allowances_ || margins_.was_pushed(node); }

 private:
  bool try_step(Island& island, const IslandStepOptions& options);
  void take_substep(Island& island, int substeps_taken);
  void begin(Island& island, const IslandStepOptions& options);
  void finish(Island& island);
  bool resolve_impacts(Island& island, ImpactKinds kinds, double horizon, bool even_if_loaded);
  void catch_up(Island& island);
  bool apply_scene_impulses(Island& island);
  bool try_articulated_substep(Island& island, double stop);
  void take_snapshot(Island& island, const IslandStepOptions& options);
  void complete_snapshot(const Island& island, double lag);

  ContactProblem problem_;
  ContactStepper stepper_;
  ArticulatedStepper articulated_;
  ImpactSolver impacts_;
  Depenetrator depenetrator_;
  MarginTracker margins_;
  DriveGuard drives_;
  std::vector<Twist> shifts_;
  std::span<Motion> lagging_snapshot_;  // a rough snapshot, while its velocities still lack the lag
  double impulses_until_ = 0;           // the scene's impulses before this time have been applied
  bool timed_every_impact_ = false, gave_up_ = false, has_allowances_ = false;
};

}  // namespace kiln
