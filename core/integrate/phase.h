// What the integration schemes work on. A state is a std::array or std::vector of Phase, and a system is a type with:
//
//   void rates(double time, std::span<const Phase> state, std::span<Phase> out)
//       The derivative function.
//   void recentre(std::span<Phase> state)
//       Called after each step. Where positions are coordinates on a curved space, such as rotation vectors, it moves
//       their origin to the state, so that the rate of each position is its velocity again.
//   double scale(std::size_t i)
//       The size against which errors in the position of phase i are measured.
//
// Backward Euler asks for more of a system that can be stiff; see backward_euler.h.
#pragma once

#include <span>

#include "core/math/vec3.h"

namespace kiln {

// Three coordinates and their velocity, or the rates of both.
struct Phase {
  Vec3 position, velocity;
};

constexpr Phase operator+(const Phase& a, const Phase& b) { return {a.position + b.position, a.velocity + b.velocity}; }
constexpr Phase operator*(const Phase& a, double k) { return {a.position * k, a.velocity * k}; }

inline bool is_finite(std::span<const Phase> state) {
  return std::ranges::all_of(state, [](const Phase& p) { return is_finite(p.position) && is_finite(p.velocity); });
}

}  // namespace kiln
