// How particles and walls add to a density. Distances are in spacings, and the density at rest is 1.
#pragma once

#include "core/math/float4.h"

namespace kiln::liquid {

inline constexpr float kSupport = 2;           // 2 h
inline constexpr float kOwnDensity = 1 / kPi;  // the kernel at 0

// The cubic spline of Monaghan 1992, "Smoothed Particle Hydrodynamics", with h of one spacing. Here and in all of this
// folder, a `slope` is how fast a density falls with distance: -dW/dr.
struct Kernel4 {
  Float4 value, slope;
};

inline Kernel4 kernel(Float4 distance) {
  const Float4 outer = positive_part(kSupport - distance), inner = positive_part(1 - distance);
  const Float4 outer2 = outer * outer * 0.25F, inner2 = inner * inner;
  return {(outer2 * outer - inner2 * inner) * kOwnDensity, (outer2 - inner2) * (3 * kOwnDensity)};
}

// Liquid rests half a spacing from a wall, so its second layer is just out of this reach.
inline constexpr double kWallReach = 1.4;

struct WallDensity {
  double value = 0;
  double area = 0;  // of the wall that the particle covers: 1 at rest
};

// A wall adds what two more layers of particles behind it would: the spline's integrals over their planes.
inline WallDensity wall_density(double distance) {
  WallDensity sum;
  for (const double behind : {0.5, 1.5}) {
    const double z = std::max(distance, 0.0) + behind, z2 = z * z, u = std::max(2 - z, 0.0), u3 = u * u * u;
    sum.value += z < 1 ? 0.7 - z2 * (1 - z2 * (0.75 - 0.3 * z)) : u3 * u * (0.25 - 0.1 * u);
    sum.area += z < 1 ? z * (4 - z2 * (6 - 3 * z)) : z * u3;
  }
  return sum;
}

}  // namespace kiln::liquid
