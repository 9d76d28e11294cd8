// One step of one island, split wherever something happens inside it.
#pragma once

#include "core/rigid/contact_step.h"
#include "core/rigid/impacts.h"
#include "core/rigid/overlap.h"
#include "core/rigid/smooth_step.h"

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
  // The island has its ids, bodies, pairs, movers and times set. Leaves the bodies as they are at its end.
  void step(Island& island, const IslandStepOptions& options);

  // For each body, 0 if it kept within its slack. Otherwise contacts may have been missed, and this is the slack to
  // take the step again with.
  std::span<const double> needed_slack() const { return needed_slack_; }

  // If so, the contacts of the island's own pairs were found anew whenever a body left its path.
  bool timed_every_blow() const { return timed_every_blow_; }
  // If so, the island is left half-way, and some body needs more slack.
  bool gave_up() const { return gave_up_; }
  // Whether the attempt has changed the body's contacts, or shown that they must be found anew.
  bool has_spoilt(std::size_t node) const { return !gave_up_ || has_eased_ || pushed_[node] > 0; }

 private:
  bool try_step(Island& island, const IslandStepOptions& options);
  void begin(Island& island, const IslandStepOptions& options);
  bool take_outside_blows(Island& island);
  void take_snapshot(Island& island, const IslandStepOptions& options);
  void complete_snapshot(const Island& island, double lag);
  void catch_up(Island& island);
  double next_break(const Island& island) const;
  double smooth_limit(Island& island);
  void take_stretch(Island& island, int splits_left);
  bool glide(Island& island, double stop);
  void track(const Island& island, double dt, std::span<const Twist> means);
  bool pushed_out_of_sight(const Island& island);
  void finish(Island& island);

  struct Path {
    Vec3 start, velocity;  // as expected
    double swing = 0;      // how much of what was expected is left
    double stray = 0;
  };

  ContactProblem problem_;
  ContactStepper stepper_;
  SmoothStepper smooth_;
  ImpactSolver impacts_;
  OverlapRemover overlap_;
  std::vector<BodyState> first_bodies_;
  std::vector<IslandJoint> first_joints_;
  std::vector<Path> paths_;
  std::vector<Twist> shifts_;
  std::vector<double> pushed_, travelled_, needed_slack_;
  std::span<Motion> lagging_snapshot_;  // a rough snapshot, while its velocities still lack the lag
  double blows_until_ = 0;
  bool timed_every_blow_ = false, gave_up_ = false, has_eased_ = false;
};

}  // namespace kiln
