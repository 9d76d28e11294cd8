#include "core/peridynamics/stencil.h"

namespace kiln::peridynamics {
namespace {

// The cubic harmonic of degree 4. The solid is isotropic if its mean over the bonds, by their energy, is 0.
double cubic_bias(const Vec3& direction) { return length_squared(times(direction, direction)) - 0.6; }

Stencil make_stencil() {
  Stencil made;
  std::size_t count = 0;
  for (int z = -kHorizon; z <= kHorizon; ++z) {
    for (int y = -kHorizon; y <= kHorizon; ++y) {
      for (int x = -kHorizon; x <= kHorizon; ++x) {
        const Vec3 step{1.0 * x, 1.0 * y, 1.0 * z};
        const double reach = length(step);
        if (reach == 0 || reach > kHorizon) continue;
        // A conical micromodulus (Ha and Bobaru 2010), which ends half a cell beyond the last bond.
        made.bonds[count++] = {{x, y, z}, step / reach, reach, (1 - reach / (kHorizon + 0.5)) / reach};
      }
    }
  }
  const auto sum = [&](const auto& term) {
    double total = 0;
    for (const Bond& bond : made.bonds) total += bond.stiffness * square(bond.length) * term(bond);
    return total;
  };
  const double skew = sum([](const Bond& bond) { return cubic_bias(bond.direction); }) /
                      sum([](const Bond& bond) { return square(cubic_bias(bond.direction)); });
  for (Bond& bond : made.bonds) bond.stiffness *= 1 - skew * cubic_bias(bond.direction);
  // An even stretch s stores 9 K s^2 / 2, and the bulk modulus K is 2/3 at a Poisson's ratio of 1/4. Each bond is here
  // twice.
  const double scale = 12 / sum([](const Bond& /*bond*/) { return 1.0; });
  for (Bond& bond : made.bonds) bond.stiffness *= scale;
  // On average, half as many bonds of a kind cross a unit of area as they are long.
  made.crack_energy = sum([](const Bond& bond) { return bond.length; }) / 8;
  return made;
}

}  // namespace

const Stencil& stencil() {
  static const Stencil made = make_stencil();
  return made;
}

}  // namespace kiln::peridynamics
