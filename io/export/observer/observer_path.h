#pragma once

#include "io/export/observer/rigid_history.h"

namespace kiln {

// The way that the observer's pivot takes, and its own clock.
class ObserverPath {
 public:
  ObserverPath(const LightPace& pace, BodyId body) : pace_(pace), body_(pace, body) {}

  void add(const Frame& frame);

  std::int64_t samples() const { return std::ssize(clock_); }
  Vec3 position(std::int64_t sample) const { return body_.pivot_at(sample, 0).position; }
  Vec3 heading() const;  // the way that it first moves; or else away from the front of the scene

  double duration() const { return clock_.back(); }  // s on its own clock
  Eye eye_at(double proper_time) const;

 private:
  double elapsed(std::int64_t sample, double seconds) const;

  LightPace pace_;
  RigidHistory body_;
  std::vector<double> clock_;  // the proper time at each sample
};

}  // namespace kiln
