// A range of the nodes of a system, with its rows of the matrix. The matrix is scaled so that each block of its
// diagonal is the identity. It is then I + L + L' + C, where L has the blocks below the diagonal within each domain.
#pragma once

#include "core/deformable/linear/node_system.h"
#include "core/math/float4.h"

namespace kiln {

using FloatVector = std::vector<Float4>;  // by node

struct FloatBlock {
  std::array<Float4, 3> columns;

  Float4 times(Float4 v) const { return columns[0] * v[0] + columns[1] * v[1] + columns[2] * v[2]; }
  Float4 transposed_times(Float4 v) const {
    const Float4 x = columns[0] * v, y = columns[1] * v, z = columns[2] * v;
    const Float4 xy = __builtin_shufflevector(x, y, 0, 4, 1, 5) + __builtin_shufflevector(x, y, 2, 6, 3, 7);
    const Float4 zs =
        __builtin_shufflevector(z, Float4{}, 0, 4, 1, 5) + __builtin_shufflevector(z, Float4{}, 2, 6, 3, 7);
    return __builtin_shufflevector(xy, zs, 0, 1, 4, 5) + __builtin_shufflevector(xy, zs, 2, 3, 6, 7);
  }
};

inline constexpr float kOverRelaxation = 1.2F;  // chosen; SSOR takes any value between 0 and 2

// Numbers that decay along a substitution would become subnormal, which is very slow. This floor prevents it.
inline constexpr float kFloatFloor = 1e-12F;

struct Domain {
  // A block of C.
  struct Crossing {
    std::uint32_t row = 0, column = 0;
    FloatBlock block;
  };

  std::size_t begin = 0, end = 0;
  std::vector<Crossing> crossings;  // to earlier domains

  // Takes its rows. `scales` has the inverse Cholesky factor of each block of the diagonal.
  void take(const NodeSystem& system, std::span<const WideMat3> scales);

  // They solve (I + w L) y = x and (I + w L') y = x in place, where w is the over-relaxation.
  void substitute_forward(FloatVector& x) const;
  void substitute_backward(FloatVector& x) const;

 private:
  void order_rows(const NodeSystem& system);

  // In an order in which a row seldom needs the one just before it, so that the processor works on several at once.
  std::vector<std::uint32_t> rows_, levels_, places_;
  std::vector<std::uint32_t> starts_, columns_;
  std::vector<FloatBlock> blocks_;  // times w
};

}  // namespace kiln
