// The impulses that resolve impacts, with restitution.
#pragma once

#include "core/rigid/contact/contact_problem.h"
#include "core/rigid/contact/impact_reach.h"

namespace kiln {

// Propagates impacts from one contact to the next, as through a Newton's cradle, until nothing closes. The velocities
// must have no lag.
class ImpactSolver {
 public:
  // With a `horizon` it also takes the impacts that fall within that time, on the paths that the `accelerations` bend.
  // Each is solved as of its own time but applied now, and `shifts` gets the displacements that make up for that.
  void resolve(Island& island, ContactProblem& problem, ImpactKinds kinds, double horizon,
               std::span<const Twist> accelerations, std::span<Twist> shifts);

 private:
  void strike(Island& island, ContactProblem& problem, std::span<Twist> shifts);
  // Returns whether it found an answer, if only a rough one.
  bool solve(Island& island, ContactProblem& problem, double bounce_share, std::vector<Twist>& changes,
             std::vector<Vec3>& impulses);
  void solve_bounce(Island& island, ContactProblem& problem);
  void limit_bounce(Island& island, ContactProblem& problem);
  double work_done(const Island& island, const ContactProblem& problem, double share) const;
  void log_impacts(Island& island, const ContactProblem& problem) const;
  static void unload_opening_contacts(Island& island);

  ImpactReach reach_;
  std::vector<Twist> velocities_, changes_, inelastic_changes_;  // by node, for those of the round
  std::vector<Vec3> impulses_, inelastic_impulses_;
  bool is_exact_ = false;
  int failures_ = 0;  // of exact solves in an island that has a drive
};

}  // namespace kiln
