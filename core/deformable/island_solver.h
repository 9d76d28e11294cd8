// One implicit step of deformables that may touch, with the dynamic bodies that they may push. The step is the minimum
// of an incremental potential, as in Gast et al. 2015, "Optimization Integrator for Large Time Steps". Newton's method
// finds it, and contacts are found again along the paths of each iterate.
#pragma once

#include "core/deformable/constraint_terms.h"
#include "core/deformable/contact/contact_forces.h"
#include "core/deformable/contact/self_contacts.h"
#include "core/deformable/linear/newton_step.h"
#include "core/deformable/pins.h"

namespace kiln {

struct IslandTask {
  Substep step;
  const PinGuide& guide;
  const BodyHistories& histories;
  std::span<const BodyConstraint> constraints;
  double tolerance = 0;      // the error of velocity that is allowed, in units of g dt
  double sleep_damping = 0;  // 1/s
};

// It is valid until one of its deformables tears. What it keeps between steps only saves time.
class IslandSolver {
 public:
  explicit IslandSolver(std::vector<Deformable*> deformables);
  IslandSolver(const IslandSolver&) = delete;

  // Commits nothing, so it can be done again. The bodies are by rising id. Returns whether it converged.
  bool solve(const IslandTask& task, std::span<const NearBody> bodies);
  // Makes the best of a solve that did not.
  void salvage();
  int iterations() const { return iterations_; }
  bool is_finite() const { return is_finite_; }
  // What the solve does to a dynamic body, if anything.
  std::optional<Reaction> reaction_on(const NearBody& body) const;
  Aabb swept_box(std::uint32_t slot) const;

  // Commits the step to the deformables, and logs its warnings, its impacts and its residual.
  void finish(SubsystemLog& log);

  const IslandLayout& layout() const { return layout_; }
  std::span<const NearBody> bodies() const { return bodies_; }
  std::span<const Vec3> moves() const { return paths_.moves; }
  bool touches(const NearBody& body) const;

 private:
  void set_up(const IslandTask& task, std::span<const NearBody> bodies);
  void place_points();
  void find_contacts();
  Trial trial_of(std::uint32_t slot) const;
  void evaluate(bool with_hessian);
  double trusted_share(std::span<const Vec3> step) const;
  double advance(std::span<const Vec3> step);
  bool stiffen();
  void commit(std::uint32_t slot);
  double residual() const;
  bool has_converged(double tolerance, double share, bool has_large_step);

  // In island_failsafes.cpp.
  double energy_gain();
  void stop_crossings();
  void report(SubsystemLog& log) const;

  IslandLayout layout_;
  FacetTree tree_;
  SelfContacts self_contacts_;
  ContactForces contacts_;
  Pins pins_;
  ConstraintTerms constraints_;
  InertiaTerms inertia_;
  NodeSystem system_;
  NewtonStep newton_;

  std::vector<NearBody> bodies_;
  std::vector<NodeRole> roles_;
  FoundContacts found_;
  Paths paths_;
  double tolerance_ = 0;  // for the whole step, in the units of this substep
  double memory_ = 0;
  bool is_first_step_ = false;
  int iterations_ = 0;
  double weight_ = 0;        // of the deformables
  double unit_error_ = 0;    // the sum of m (g dt)^2, with the last accelerations added to g: the unit of squared error
  double longest_move_ = 0;  // that one iteration may add

  // What went wrong.
  double residual_ = 0;
  std::uint32_t stopped_node_ = kNone;
  bool is_cut_back_ = false;
  bool is_finite_ = true;
};

}  // namespace kiln
