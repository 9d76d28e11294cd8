#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/base/ids.h"
#include "core/base/parallel.h"
#include "core/liquid/tensors.h"
#include "core/math/aabb.h"

namespace kiln::liquid {

// In the scene's units. The forces on sand are for a unit of the first liquid's density.
struct Particle {
  Vec3 position;
  std::uint64_t id = 0;
  Float3 velocity;                    // in the middle of the interval between two kicks
  Float3 drift;                       // at which it moves until the next kick: its velocity and its shift
  Float3 acceleration;                // as far as it is smooth
  Float3 pushed;                      // the velocity that the scene's forces have added since the last kick
  Float3 gradient;                    // of the pressure, over its own density
  float pressure = 0;                 // over the first liquid's density
  float density = 1;                  // over that at rest
  float clearance = 0;                // in spacings: no wall is nearer than this
  float still_for = 0;                // s
  std::array<std::int8_t, 4> wall{};  // from the nearest one at the last kick, if it touches: its normal and distance
  std::uint32_t liquid = 0;           // into LiquidScene::liquids
  std::uint32_t inflow = kNone;       // that it is still upstream of
  Symmetric stress;                   // of sand, beside the pressure
  std::array<Float3, 2> tractions;    // of the walls on sand, as accelerations
};

inline constexpr double kWallUnit = 1.0 / 127;  // of Particle::wall, in spacings

using Particles = std::vector<Particle>;

// All loops over particles take them so many at a time, so that each chunk can keep lists of its own. Chosen as a trade
// between the overhead of a task and balance. It sets the order of sums, so a change alters every bake.
inline constexpr std::size_t kChunk = 512;

// The results of task(chunk, begin, end), joined with += in the order of the chunks.
template <class Task>
auto sum_over_chunks(std::size_t count, const Task& task) {
  using Sum = decltype(task(count, count, count));
  std::vector<Sum> sums(chunk_count(count, kChunk));
  parallel_chunks(count, kChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    sums[chunk] = task(chunk, begin, end);
  });
  Sum total{};
  for (const Sum& sum : sums) total += sum;
  return total;
}

// Rises smoothly from 0 at `from` to 1 at `to`.
inline float ramp(float x, float from, float to) {
  const float t = std::clamp((x - from) / (to - from), 0.0F, 1.0F);
  return t * t * (3 - 2 * t);
}

}  // namespace kiln::liquid
