#include "core/build/fracture/rough/crack_noise.h"

#include <array>

#include "core/base/random.h"
#include "core/math/mat3.h"

namespace kiln {
namespace {

// By octave, and the last for all after it. It rises, or the cracks would look worn, and falls again, or the slopes of
// many octaves would add up to overhangs. Chosen by eye.
constexpr std::array kSteepness{1.0, 1.3, 1.7, 2.2, 1.5, 1.0};

// A rotation, so that no two lattices line up with each other or with the body.
constexpr Mat3 kOctaveTurn = Mat3{{-20, 20, 10}, {4, -10, 28}, {22, 20, 4}} * (1.0 / 30);

// Random vectors at whole coordinates, blended linearly. That leaves creases, which stone has and smooth noise lacks.
Vec3 lattice_noise(std::uint64_t seed, const Vec3& point) {
  const Vec3 low{std::floor(point.x), std::floor(point.y), std::floor(point.z)}, share = point - low;
  Vec3 sum;
  for (int corner = 0; corner < 8; ++corner) {  // a bit for each axis
    std::uint64_t bits = seed;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const int step = corner >> axis & 1;
      bits = scramble(bits ^ static_cast<std::uint64_t>(static_cast<std::int64_t>(low[axis]) + step));
      weight *= step == 1 ? share[axis] : 1 - share[axis];
    }
    for (int axis = 0; axis < 3; ++axis)
      sum[axis] += weight * (static_cast<double>(bits >> (21 * axis) & 0x1fffff) * 0x1p-20 - 1);
  }
  return sum;
}

}  // namespace

Vec3 CrackNoise::at(const Vec3& point) const {
  Vec3 sum, turned = point;
  std::uint64_t octave = seed;
  double spacing = coarsest;
  std::size_t level = 0;
  do {
    turned = kOctaveTurn * turned + splat(0.37 * spacing);
    octave = scramble(octave);
    sum += lattice_noise(octave, turned / spacing) * (height * kSteepness[level] * spacing);
    level = std::min(level + 1, kSteepness.size() - 1);
    spacing /= 2;
  } while (spacing >= finest);
  return sum;
}

}  // namespace kiln
