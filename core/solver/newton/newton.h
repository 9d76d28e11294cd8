// Solves a problem by an augmented Lagrangian with semi-smooth Newton steps, after Alart and Curnier 1991, "A Mixed
// Formulation for Frictional Contact Problems Prone to Newton Like Solution Methods". Unlike Gauss-Seidel, it carries a
// load through a whole stack at once, whatever the mass ratios.
//
// Each outer round holds the impulses L, the friction bounds and the penalties fixed, and minimises a convex function
// of v whose gradient is (v - v*) - J'p, where p = project(L - penalty u). Then p becomes the new L.
#pragma once

#include "core/math/block_cholesky.h"
#include "core/solver/newton/anderson.h"
#include "core/solver/newton/block_law.h"
#include "core/solver/problem.h"

namespace kiln {

struct NewtonResult {
  Residual residual{kInfinity};  // of the best iterate
  int iterations = 0;
};

class NewtonSolver {
 public:
  // Orders the problem's nodes, and returns the cost of one iteration in Gauss-Seidel iterations.
  double prepare(const Problem& problem);

  // Starts from the problem's impulses and velocities. Replaces them only with an iterate that is in balance and has a
  // residual under `to_beat`.
  NewtonResult solve(Problem& problem, int max_iterations, double tolerance, double to_beat);

 private:
  struct Residuals {
    Residual contact;
    double momentum = 0;
  };

  void set_laws(const Problem& problem, const std::vector<Vec3>& impulses, std::vector<BlockLaw>& laws) const;
  void freeze(const Problem& problem, double stiffness);
  Residuals evaluate(const Problem& problem);
  bool find_direction(const Problem& problem, bool first);
  void search_line(const Problem& problem);

  BlockCholesky matrix_;
  std::vector<NodePair> pairs_;
  AndersonMixer mixer_;

  // By block.
  std::vector<double> masses_, penalties_, weights_;
  std::vector<BlockLaw> laws_, trial_laws_;
  std::vector<Vec3> multipliers_, u_, impulses_, expected_, u_step_;
  std::vector<Mat3> slopes_;
  std::vector<std::uint8_t> is_idle_;   // an open contact that is not closing, of which only row x is worked out
  std::vector<std::uint32_t> on_line_;  // the blocks that the line search can feel
  // By node.
  std::vector<NodeVelocity> velocities_, imbalance_, step_;
  std::vector<double> loads_;
  std::vector<Vec6> unknowns_;
};

}  // namespace kiln
