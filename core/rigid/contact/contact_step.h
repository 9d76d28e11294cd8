// The contact solve and the integration of one substep: a kick (the impulses of contacts and joints), then free motion.
// The kick is the one that leaves no gap negative at the end, and no sticking contact moved. That is time stepping at
// the level of velocities, as in Stewart and Trinkle 1996, "An Implicit Time-Stepping Scheme for Rigid Body Dynamics
// with Inelastic Collisions and Coulomb Friction", but with a round friction cone.
#pragma once

#include "core/rigid/contact/contact_problem.h"
#include "core/rigid/contact/turned_contacts.h"

namespace kiln {

class ContactStepper {
 public:
  // The velocities at this moment, with their lag made up (see state.h). Only if they are `to_be_kept` does that
  // change anything in the island: its reactions.
  std::span<const Twist> true_velocities(Island& island, ContactProblem& problem, bool to_be_kept);

  // Each body's acceleration if nothing supports it, and else zero.
  std::span<const Twist> free_accelerations(const Island& island);

  // The longest substep over which springs and drag let a kick act as if they were not there.
  double spring_substep_limit(const Island& island);

  // `shifts` are displacements to make on the way. Leaves each body's mean velocity in means().
  void advance(Island& island, ContactProblem& problem, double dt, std::span<const Twist> shifts);

  std::span<const Twist> means() const { return means_; }

 private:
  void copy_motions(const Island& island);
  void find_loose_accelerations(const Island& island, std::vector<Twist>& out);
  SolveResult kick(Island& island, ContactProblem& problem, double dt, double span, std::span<const Twist> shifts);
  double spring_rate(const Island& island);
  void fly(Island& island, double dt, std::span<const Twist> shifts);
  void build(Island& island, ContactProblem& problem, double dt, double span);
  SolveResult solve(Island& island, ContactProblem& problem, double dt);
  SolveResult kick_falling(Island& island, ContactProblem& problem, double dt, std::span<const Twist> shifts);
  SolveResult kick_driven(Island& island, ContactProblem& problem, double dt, double span,
                          std::span<const Twist> shifts);

  std::vector<Motion> motions_;
  std::vector<Twist> free_, kicks_, means_;
  std::vector<Twist> given_, loaded_;  // the part of each kick that the island's loads give, and free_ with that
  std::vector<Twist> loose_, rigid_;   // accelerations, if there is glue: without it, and with it
  std::vector<const Composite*> composites_;
  std::vector<Compliance> compliances_;
  std::vector<BodyId> inaccurate_;
  TurnedContacts turned_;
  bool too_stiff_ = false;  // for RK45, in this substep
};

}  // namespace kiln
