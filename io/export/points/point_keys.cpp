#include "io/export/points/point_keys.h"

#include "core/math/aabb.h"

namespace kiln {

// A cube with this half size fits in the sphere of the error.
PointKeys::PointKeys(double error) : tolerance_(splat(error / std::sqrt(3.0))) {}

void PointKeys::start_from(const std::vector<Vec3>& points, std::size_t sample, double time) {
  key_time_ = time;
  keys_.push_back(sample);
  at_key_ = points;
  least_.assign(points.size(), splat(-kInfinity));
  most_.assign(points.size(), splat(kInfinity));
}

bool PointKeys::can_reach(const std::vector<Vec3>& points, double span) const {
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!contains(Aabb{least_[i], most_[i]}, (points[i] - at_key_[i]) / span)) return false;
  }
  return true;
}

void PointKeys::add(const std::vector<Vec3>& points, double time) {
  if (samples_ == 0) {
    start_from(points, 0, time);
  } else {
    if (!can_reach(points, time - key_time_) && samples_ - 1 > keys_.back())
      start_from(latest_, samples_ - 1, latest_time_);
    const double span = time - key_time_;
    for (std::size_t i = 0; i < points.size(); ++i) {
      least_[i] = max(least_[i], (points[i] - at_key_[i] - tolerance_) / span);
      most_[i] = min(most_[i], (points[i] - at_key_[i] + tolerance_) / span);
    }
  }
  latest_ = points;
  latest_time_ = time;
  ++samples_;
}

std::vector<std::size_t> PointKeys::keys() const {
  std::vector<std::size_t> all = keys_;
  if (samples_ > 1) all.push_back(samples_ - 1);
  return all;
}

}  // namespace kiln
