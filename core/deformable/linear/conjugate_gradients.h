// Conjugate gradients with an SSOR preconditioner, in the form of Eisenstat 1981, "Efficient Implementation of a Class
// of Preconditioned Conjugate Gradient Methods". An iteration is one forward and one backward substitution, with no
// product of the whole matrix besides. Single precision is enough for a step of Newton's method.
//
// A large system is cut into domains, which are substituted in parallel. The preconditioner leaves out what joins them,
// and the scalars and outer products, so only those are multiplied.
#pragma once

#include "core/deformable/linear/domain.h"

namespace kiln {

class ConjugateGradients {
 public:
  // Finds the step that cancels the gradient, until twice the energy that is left to gain is about `allowed`.
  void solve(const NodeSystem& system, double allowed, std::span<Vec3> step);

 private:
  // The dot products of the direction p, its product q and the residual r.
  struct Sums {
    double pq = 0, qq = 0, rq = 0, rr = 0;
  };

  void divide(const NodeSystem& system);
  double scale(const NodeSystem& system, const Domain& domain, std::span<Vec3> step);
  void advance(const NodeSystem& system, const Domain& domain, float reach, float kept);
  void add_outer_products(const NodeSystem& system);
  void add_left_out(const NodeSystem& system, const Domain& domain);
  Sums multiply(const NodeSystem& system, const Domain& domain);
  float iterate(const NodeSystem& system, double allowed);

  std::vector<Domain> domains_;
  std::vector<WideMat3> scales_;  // they turn each diagonal block into the identity
  std::vector<FloatBlock> float_scales_;
  std::vector<FloatVector> rank_ones_;
  FloatVector solution_, residual_, direction_, product_;
  FloatVector up_, unscaled_;  // the direction after the backward substitution, and that as a step
};

}  // namespace kiln
