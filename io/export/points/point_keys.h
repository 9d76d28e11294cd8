#pragma once

#include <vector>

#include "core/math/vec3.h"

namespace kiln {

// Chooses keys among samples as they come, so that a reader who moves each point in a straight line from key to key is
// never farther than `error` from its place in any sample.
class PointKeys {
 public:
  explicit PointKeys(double error);

  // There are as many points in each sample. Samples that have no time are evenly spaced.
  void add(const std::vector<Vec3>& points, double time);
  void add(const std::vector<Vec3>& points) { add(points, static_cast<double>(samples_)); }

  std::vector<std::size_t> keys() const;  // with the first sample and the last

 private:
  bool can_reach(const std::vector<Vec3>& points, double span) const;
  void start_from(const std::vector<Vec3>& points, std::size_t sample, double time);

  Vec3 tolerance_;
  std::vector<std::size_t> keys_;
  std::size_t samples_ = 0;
  double key_time_ = 0, latest_time_ = 0;
  std::vector<Vec3> at_key_, latest_;
  std::vector<Vec3> least_, most_;  // the velocities, from the last key, that pass near enough to all since
};

}  // namespace kiln
