#pragma once

#include <cstdint>

#include "core/math/vec3.h"

namespace kiln {

// A random, continuous displacement of space, with slopes at every scale.
struct CrackNoise {
  std::uint64_t seed = 0;
  double coarsest = 0, finest = 0;  // the spacings of its lattices halve from the first to no less than the second
  double height = 0;                // the most that the first octave moves along an axis, as a share of its spacing

  Vec3 at(const Vec3& point) const;
};

}  // namespace kiln
