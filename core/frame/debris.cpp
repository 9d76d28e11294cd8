#include "core/frame/debris.h"

#include "core/base/random.h"
#include "core/math/elementary.h"

namespace kiln {
namespace {

// Evenly among all rotations: Shoemake 1992, "Uniform Random Rotations".
Quat random_rotation(RandomStream& draws) {
  const double share = draws.between(0, 1), first = draws.between(0, 2), second = draws.between(0, 2);
  const double a = std::sqrt(1 - share), b = std::sqrt(share);
  return {a * math::sin_pi(first), a * math::cos_pi(first), b * math::sin_pi(second), b * math::cos_pi(second)};
}

}  // namespace

std::uint32_t debris_choice(const ShotParticles& item, std::uint64_t id) {
  return scramble(scramble(item.debris_seed) ^ id) % item.debris_shapes.size();
}

// A free body spins about an axis of its own, which goes round one that is fixed in the world. Here the two are at
// right angles, so rates of 5/13 and 12/13 make a speed of 1.
Quat debris_rotation(const ShotParticles& item, std::uint64_t id, double turn) {
  RandomStream draws(item.debris_seed, id);
  const Quat in_world = random_rotation(draws), in_body = random_rotation(draws);
  return in_world * about_axis(kUnitX, turn * 12 / 13) * about_axis(kUnitY, turn * 5 / 13) * in_body;
}

}  // namespace kiln
