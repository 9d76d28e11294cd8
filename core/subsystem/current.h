// Liquids as particles meet them: a coarse, sparse grid of how they flow, and the places where they churn.
#pragma once

#include <optional>
#include <vector>

#include "core/math/vec3.h"

namespace kiln {

// Each but the first is a sum over the liquid's particles, weighted by their shares of `fill`.
struct CurrentSample {
  double fill = 0;  // 1 within a liquid, and a half at its surface or a wall
  Vec3 velocity, acceleration;

  void add(const CurrentSample& other, double weight);
};

// A particle of a liquid's surface that is being torn or folded, and so would throw spray and trap air.
struct Churn {
  Vec3 position, velocity;
  double strength = 0;  // from 0 to 1
};

// Of one liquid.
class CurrentGrid {
 public:
  // `samples` are by particle, each with the `fill` of 1.
  void set(double particle_spacing, const std::vector<Vec3>& places, const std::vector<CurrentSample>& samples);
  CurrentSample at(const Vec3& point) const;

  double node_spacing = 0;
  std::vector<std::uint64_t> keys;  // rising
  std::vector<CurrentSample> nodes;
  std::vector<Churn> churns;
};

struct Current {
  std::vector<CurrentGrid> liquids;  // as in LiquidScene
};

}  // namespace kiln
