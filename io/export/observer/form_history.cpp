#include "io/export/observer/form_history.h"

namespace kiln {

void FormHistory::add(std::vector<Vec3> points, bool present) {
  const std::int64_t sample = history_.end();
  Knot knot{.points = std::move(points)};
  for (const Vec3& point : knot.points) knot.mean += point / static_cast<double>(knot.points.size());
  double radius = 0;  // no contraction takes a point out of this ball
  for (const Vec3& point : knot.points) radius = std::max(radius, length(point - knot.mean));
  knot.bounds = grown({knot.mean, knot.mean}, radius);
  presence_.add(sample, present);
  if (sample > 0 && present && presence_.near(static_cast<double>(sample - 1))) {
    Knot& before = history_.knots.back();
    Vec3 longest;
    for (std::size_t i = 0; i < knot.points.size(); ++i) {
      const Vec3 move = knot.points[i] - before.points[i];
      if (length_squared(move) > length_squared(longest)) longest = move;
    }
    pace_.check(longest / pace_.step, name_, sample);
    knot.beta = (knot.mean - before.mean) / (pace_.step * pace_.speed);
    if (sample == 1) before.beta = knot.beta;
  }
  history_.knots.push_back(std::move(knot));
}

Emission FormHistory::emission(const Eye& eye, std::size_t point) const {
  return history_.emission(eye, pace_, [&](std::size_t index, double seconds) {
    const Knot &from = history_.knots[index], &to = history_.knots[std::min(index + 1, history_.knots.size() - 1)];
    const double share = seconds / pace_.step;
    const Vec3 move = to.points[point] - from.points[point], mean = from.mean + (to.mean - from.mean) * share;
    const Vec3 beta = from.beta + (to.beta - from.beta) * share;
    return Emission{mean + contracted(from.points[point] + move * share - mean, beta), move / pace_.step};
  });
}

double FormHistory::seen_sample(const Eye& eye) const {
  const auto mean_at = [&](std::size_t index, double seconds) {
    const Knot &from = history_.knots[index], &to = history_.knots[std::min(index + 1, history_.knots.size() - 1)];
    return Emission{from.mean + (to.mean - from.mean) * (seconds / pace_.step)};
  };
  return history_.emission(eye, pace_, mean_at).time / pace_.step;
}

}  // namespace kiln
