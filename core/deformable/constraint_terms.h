// The contacts and joints of the rigid bodies that deformables push, as penalty springs with bounded forces. Without
// them a heavy jelly would drive a light board into the floor, and a rope would pull a puppet's hand alone.
#pragma once

#include "core/deformable/inertia_terms.h"

namespace kiln {

// Walks the constraint graph from the bodies that the deformable is heavy enough to move. Adds the bodies that it
// meets, and returns the constraints.
std::vector<BodyConstraint> gather_constraints(const Deformable& deformable, const SubsystemStep& step,
                                               const BodyHistories& histories, std::vector<Obstacle>& bodies);

class ConstraintTerms {
 public:
  // The constraints are sorted by place(). `weight` is InertiaTerms::weight, and `share` the substep's fraction of the
  // step. It zeroes the moves of constrained bodies.
  void begin(std::span<const BodyConstraint> constraints, const IslandLayout& layout, std::span<const NearBody> bodies,
             double weight, double share, Paths& paths);

  void add_terms(std::span<const Vec3> moves, NodeSystem& system) const;

  // After a linear solve: updates the loads and the active set. Returns the sum by which loads were past their bounds,
  // as a fraction of their changes and `weight` together.
  double update_loads(std::span<const Vec3> moves, double weight);

  // The acceleration that they gave a body, over what its own step did.
  Twist constraint_response(const NearBody& body) const;
  void forget_pushes() { pushes_.clear(); }

 private:
  struct Row : BodyConstraint {
    std::array<std::uint32_t, 2> nodes{};  // of a and b, or kNone
    double stiffness = 0;
    double change = 0;  // of its load
    // The next linear solve takes that change to be base - slope * opening.
    double base = 0, slope = 0;
    double slop = 0;  // an overlap that does no harm

    double opening(std::span<const Vec3> moves) const;
    double change_at(std::span<const Vec3> moves) const { return base - slope * opening(moves); }
  };

  void linearise(std::span<const Vec3> moves);
  void find_geometric_stiffness();

  std::vector<Row> rows_;
  std::vector<double> geometric_stiffness_;  // by node: the stiffness against rotation that a joint's tension gives
  std::vector<Twist> pushes_;                // by node, on the body that has it first
  double weight_ = 1;
  int solves_ = 0;
};

}  // namespace kiln
