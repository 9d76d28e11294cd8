// Distance and continuous collision detection for two features whose corners move in straight lines: a point and a
// triangle, or two edges.
#pragma once

#include <array>
#include <optional>

#include "core/math/vec3.h"

namespace kiln {

using Corners = std::array<Vec3, 4>;

// As many corners belong to the first feature as this says.
enum class Features : std::uint8_t { kPointAndTriangle = 1, kTwoEdges = 2 };

struct Nearest {
  std::array<double, 4> weights{};  // those of the first feature add up to 1, and those of the second to -1
  Vec3 offset;                      // the weighted sum of the corners, from the second feature to the first
  double distance = 0;
};

Nearest nearest_of(const Corners& corners, Features features);

inline Vec3 weighted(const Corners& corners, const std::array<double, 4>& weights) {
  return corners[0] * weights[0] + corners[1] * weights[1] + corners[2] * weights[2] + corners[3] * weights[3];
}

// The nearest points at a moment when the distance is at most `stop`. If there is none, it stays above `level`, which
// is a little less.
std::optional<Nearest> first_approach(const Corners& from, const Corners& to, Features features, double level,
                                      double stop);

// Contacts are made this far beyond the skin, as a fraction of it. Chosen as a trade between their number and finding
// them an iteration late.
inline constexpr double kSkinMargin = 0.25;

// No more than the distance, for a unit normal that points toward the first feature.
inline double gap_between(const Corners& x, Features features, const Vec3& normal) {
  const double b = dot(x[1] - x[0], normal), c = dot(x[2] - x[0], normal), d = dot(x[3] - x[0], normal);
  return features == Features::kTwoEdges ? std::min(0.0, b) - std::max(c, d) : -std::max({b, c, d});
}

// A separating axis test: a quick proof that they do not meet, if the normal is well chosen.
inline bool stay_clear(const Corners& from, const Corners& to, Features features, const Vec3& normal, double skin) {
  return gap_between(to, features, normal) > 1.001 * (1 + kSkinMargin) * skin &&
         gap_between(from, features, normal) > skin / 2;
}

struct FeatureProximity {
  std::array<double, 4> weights{};
  Vec3 normal;
  double depth = 0, start_depth = 0;
  bool crosses = false;  // the paths cross, or all but: the normal is that of the first approach
};

// For features that keep `rounding + skin` apart. Nothing if they stay clear, or start closer than `too_near`, which
// leaves it unknown on which side they belong. `end` is what is nearest at `to`.
std::optional<FeatureProximity> proximity_of(const Corners& from, const Corners& to, Features features,
                                             const Nearest& end, double rounding, double skin, double too_near);

}  // namespace kiln
