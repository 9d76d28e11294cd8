// One step of Newton's method: by factorisation where that is cheap and needed, and otherwise by iteration.
#pragma once

#include "core/deformable/linear/conjugate_gradients.h"
#include "core/math/block_cholesky.h"

namespace kiln {

struct NodeRole {
  bool turns = false;            // its unknowns are a rotation vector, not a displacement
  std::uint32_t half_block = 0;  // the factorisation has 6 x 6 blocks: half-blocks 2n and 2n + 1 make block n
};

class NewtonStep {
 public:
  // `moves` are those of the deformables' nodes so far, and `allowed` is as in ConjugateGradients. Thin stiff things
  // such as ropes are better factorised.
  const std::vector<Vec3>& solve(NodeSystem& system, std::span<const NodeRole> roles, std::span<const Vec3> moves,
                                 bool prefers_factors, double allowed);

 private:
  bool solve_by_factors(const NodeSystem& system, std::span<const NodeRole> roles);
  void apply_factors(std::span<const NodeRole> roles, std::vector<Vec3>& values);
  void add_rank_ones(const NodeSystem& system, std::span<const NodeRole> roles);
  void balance_work(const NodeSystem& system, std::span<const NodeRole> roles, std::span<const Vec3> moves);
  void balance_momentum(const NodeSystem& system, std::span<const NodeRole> roles);

  std::vector<Vec3> step_, motion_;
  ConjugateGradients iterative_;
  BlockCholesky factors_;
  std::vector<NodePair> pairs_;
  std::vector<Vec6> block_values_;
};

}  // namespace kiln
