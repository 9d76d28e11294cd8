// The time integration, and all that acts on each node alone: gravity, the scene's forces, the air, liquids and
// damping.
//
// With u the mean velocity of a step, a its change over dt, and A the acceleration that the forces at the end of the
// step give, a step solves (1 + m) a - m a_before = A. The memory m is 1 while the motion is smooth, which is the
// second-order method of Houbolt 1950, "A Recurrence Matrix Solution for the Dynamic Response of Elastic Aircraft".
// After an impact it is 0, which is backward Euler and cannot make the impact act twice.
#pragma once

#include <map>

#include "core/deformable/island_layout.h"
#include "core/subsystem/subsystem.h"

namespace kiln {

// The accelerations that deformables gave a body in the last two substeps.
struct BodyHistory {
  Twist last, before;
  double last_substep = 0;  // s
};
using BodyHistories = std::map<BodyId, BodyHistory>;

// A step, or a part of one.
struct Substep {
  const PointForces& forces;
  double start = 0, dt = 0;
  bool is_first = false;  // of the run
  double memory = 0;
  double share = 1;  // of the step
  std::span<const SurfaceLoad> surface_loads;
};

// From 0 after an impact to 1. The memory is the lesser of this and the one before, since an impact that is shared
// evenly between two substeps looks smooth for one.
double smoothness_of(const IslandLayout& layout, std::span<const Obstacle> bodies, const BodyHistories& histories);

class InertiaTerms {
 public:
  // Sets the moves to a first guess, extrapolated from the last steps. `sleep_damping` is a rate, in 1/s.
  void begin(const IslandLayout& layout, std::span<const NearBody> bodies, const BodyHistories& histories,
             const Substep& step, double sleep_damping, std::vector<Vec3>& moves);

  void add_terms(std::span<const Vec3> moves, NodeSystem& system) const;

  // Adds this multiple of the inertia to the Hessian, as in the Levenberg-Marquardt method. That shortens the next
  // Newton step and leaves the solution as it is.
  void regularise(const IslandLayout& layout, double share, NodeSystem& system) const;

  // It is 1 + m.
  double weight() const { return weight_; }

 private:
  // All these terms on one node add up to one spring.
  struct Spring {
    Mat3 stiffness;
    Vec3 rest;
  };

  void add_deformable(const Deformable& deformable, const Substep& step, double sleep_damping,
                      std::vector<Vec3>& moves);
  void add_body(const NearBody& body, const Twist& last, double dt, double sleep_damping);

  std::vector<Spring> springs_;  // by node
  double memory_ = 0, weight_ = 1;
};

}  // namespace kiln
