// The past of a thing, for as long as light from it is on its way to the observer.
#pragma once

#include <deque>

#include "io/export/observer/light.h"

namespace kiln {

// Whether a thing is in the scene, by sample.
class Presence {
 public:
  void add(std::int64_t sample, bool present) {
    if (present != (flips_.size() % 2 == 0)) flips_.push_back(sample);
  }
  bool near(double sample) const {
    const auto nearest = static_cast<std::int64_t>(std::max(sample + 0.5, 0.0));
    return (std::ranges::upper_bound(flips_, nearest) - flips_.begin()) % 2 == 0;
  }

 private:
  std::vector<std::int64_t> flips_;
};

// A Knot is one sample, and has the `bounds` of all its points.
template <class Knot>
struct KnotHistory {
  std::deque<Knot> knots;
  std::int64_t first = 0;  // the sample of the oldest

  std::int64_t end() const { return first + std::ssize(knots); }

  // Nothing overtakes light, so what has been seen is never seen again.
  void forget(const Eye& eye, const LightPace& pace) {
    for (; knots.size() > 1 && eye.has_seen_all(knots[1].bounds, pace.time_of(first + 1)); ++first) knots.pop_front();
  }

  // Finds a point's retarded time. `at(knot, seconds)` is the point so long after one of the knots, by its index.
  template <class At>
  Emission emission(const Eye& eye, const LightPace& pace, const At& at) const {
    constexpr int kStraightGuesses = 4, kMostRounds = 60;
    constexpr double kTolerance = 1e-9;  // of a step
    Emission point;
    const auto lateness = [&](std::size_t knot, double seconds) {
      point = at(knot, seconds);
      point.time = pace.time_of(first + static_cast<std::int64_t>(knot)) + seconds;
      return eye.lateness(point.position, point.time);
    };
    std::size_t knot = 0, next = knots.size() - 1;
    double early = lateness(knot, 0);
    if (early > 0) return {point.position, {}, point.time - early};  // it stood at its first pose
    double late = lateness(next, 0);
    if (late <= 0) return point;
    for (int round = 0; next - knot > 1; ++round) {
      // Lateness is mostly close to a straight line. Halving is for when it is not.
      const double share = round < kStraightGuesses ? early / (early - late) : 0.5;
      const std::size_t middle =
          std::clamp(knot + static_cast<std::size_t>(std::floor(share * (next - knot) + 0.5)), knot + 1, next - 1);
      const double found = lateness(middle, 0);
      (found > 0 ? next : knot) = middle;
      (found > 0 ? late : early) = found;
    }
    // False position, as Anderson and Bjorck (1973) amend it.
    double kept = 0, latest = pace.step, at_kept = early, at_latest = late;
    for (int round = 0; round < kMostRounds; ++round) {
      const double guess = latest - at_latest * (latest - kept) / (at_latest - at_kept);
      const double found = lateness(knot, guess);
      if (std::abs(found) <= kTolerance * pace.step) break;
      if ((found > 0) != (at_latest > 0)) {
        kept = latest;
        at_kept = at_latest;
      } else {
        const double share = 1 - found / at_latest;
        at_kept *= share > 0 ? share : 0.5;
      }
      latest = guess;
      at_latest = found;
    }
    return point;
  }
};

}  // namespace kiln
