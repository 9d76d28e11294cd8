#include "core/subsystem/current.h"

#include <algorithm>
#include <cstdint>
#include <unordered_map>

namespace kiln {
namespace {

constexpr double kNodeSpacing = 1.5;  // in particle spacings; chosen as a trade between noise and a sharp surface

// Calls visit(key, weight) for the eight nodes around a point, which is in nodes. Keys run along x first.
template <class Visit>
void for_each_corner(const Vec3& point, const Visit& visit) {
  constexpr double kMiddle = 1 << 20;  // of the 21 bits of an axis
  const Vec3 place = max(splat(0), min(point + splat(kMiddle), splat(2 * kMiddle - 2)));
  for (std::uint64_t corner = 0; corner < 8; ++corner) {
    std::uint64_t key = 0;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const std::uint64_t node = static_cast<std::uint64_t>(place[axis]) + (corner >> axis & 1);
      key |= node << (21 * axis);
      weight *= 1 - std::abs(place[axis] - static_cast<double>(node));
    }
    visit(key, weight);
  }
}

}  // namespace

void CurrentSample::add(const CurrentSample& other, double weight) {
  fill += other.fill * weight;
  velocity += other.velocity * weight;
  acceleration += other.acceleration * weight;
}

void CurrentGrid::set(double particle_spacing, const std::vector<Vec3>& places,
                      const std::vector<CurrentSample>& samples) {
  node_spacing = kNodeSpacing * particle_spacing;
  std::unordered_map<std::uint64_t, CurrentSample> sums(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    for_each_corner(places[i] / node_spacing, [&](std::uint64_t key, double weight) {
      sums[key].add(samples[i], weight / (kNodeSpacing * kNodeSpacing * kNodeSpacing));
    });
  }
  keys.clear();
  nodes.clear();
  for (const auto& [key, sum] : sums) keys.push_back(key);
  std::ranges::sort(keys);
  for (const std::uint64_t key : keys) nodes.push_back(sums[key]);
}

CurrentSample CurrentGrid::at(const Vec3& point) const {
  CurrentSample sum;
  if (keys.empty()) return sum;
  auto found = keys.begin();
  for_each_corner(point / node_spacing, [&](std::uint64_t key, double weight) {
    if (found != keys.end() && *found < key) found = std::lower_bound(found, keys.end(), key);
    if (found != keys.end() && *found == key) sum.add(nodes[found++ - keys.begin()], weight);
  });
  return sum;
}

}  // namespace kiln
