#include "core/rigid/island/margin_tracker.h"

#include "core/rigid/island/substep_size.h"

namespace kiln {
namespace {

// What a body falls short by counts for this share. It is chosen for the same trade as kRecoverableDeviation.
constexpr double kShortfallShare = 0.4;
// A margin is widened to this many times what was needed, so that the next attempt is likely to be the last.
constexpr double kRetryHeadroom = 1.5;

}  // namespace

void MarginTracker::begin(const Island& island) {
  const RigidModel& model = *island.model;
  paths_.resize(island.size());
  for (std::vector<double>* lengths : {&pushed_, &travelled_, &needed_margin_}) lengths->resize(island.size());
  parallel_for(island.size(), kCheapLoopChunk, [&](std::size_t n) {
    const BodyState& body = island.bodies[n];
    const Collider& collider = *model.bodies[island.ids[n]].collider;
    const double turn =
        turn_rate_of(collider, body.motion.pose.rotation, body.expected.angular) * (island.end - island.start);
    paths_[n] = {body.motion.pose.position, body.expected.linear, turn * collider.radius};
    pushed_[n] = travelled_[n] = needed_margin_[n] = 0;
  });
}

bool MarginTracker::pushed_out_of_margin(const Island& island) {
  const RigidModel& model = *island.model;
  return parallel_any(island.size(), kCheapLoopChunk, [&](std::size_t n) {
    if (pushed_[n] == 0) return false;
    // Both bodies of a pair may use half of the search distance, and of the overlap that is allowed.
    const double size = model.bodies[island.ids[n]].collider->size;
    const double margin =
        island.bodies[n].speculative_margin + model.sag() + std::max(2e-3, 0.7 * model.accuracy.overlap_limit) * size;
    if (pushed_[n] > margin) needed_margin_[n] = kRetryHeadroom * pushed_[n];
    return pushed_[n] > margin;
  });
}

void MarginTracker::add_substep(const Island& island, double dt, std::span<const Twist> means) {
  const RigidModel& model = *island.model;
  const bool is_fine = is_finely_split(island);
  parallel_for(island.size(), 4 * kIslandChunk, [&](std::size_t n) {
    const Pose& pose = island.bodies[n].motion.pose;
    const Twist& mean = means[n];
    const Collider& collider = *model.bodies[island.ids[n]].collider;
    const double radius = collider.radius;
    Path& path = paths_[n];
    path.swing -= turn_rate_of(collider, pose.rotation, mean.angular) * dt * radius;
    const Vec3 expected = path.velocity * (island.time - island.start), moved = pose.position - path.start;
    double off_line = length(moved - expected);
    // A body that falls short has kept to ground that was searched, and only what follows it may have been missed.
    if (const double along = dot(moved, expected), whole = length_squared(expected); !is_fine && along < whole)
      off_line = std::max(kShortfallShare * off_line, length(moved - expected * (std::max(0.0, along) / whole)));
    path.deviation = std::max(path.deviation, off_line + std::clamp(-path.swing, 0.0, 2 * radius));
    travelled_[n] += surface_speed(model, island.ids[n], mean) * dt;
  });
}

void MarginTracker::finish(Island& island) {
  const RigidModel& model = *island.model;
  const bool is_fine = is_finely_split(island);
  parallel_for(island.size(), kCheapLoopChunk, [&](std::size_t n) {
    BodyState& body = island.bodies[n];
    const Collider& collider = *model.bodies[island.ids[n]].collider;
    const double deviation = paths_[n].deviation, covered = body.speculative_margin + model.sag();
    const double recoverable = is_fine ? 1e-6 * collider.size : kRecoverableDeviation * collider.thickness;
    if (deviation > covered + recoverable) needed_margin_[n] = std::max(needed_margin_[n], kRetryHeadroom * deviation);
    // What deflected a body in this step is likely to do so in the next.
    body.speculative_margin = std::clamp(1.25 * (deviation - model.sag()), 0.0, 0.02 * collider.size);
    travelled_[n] += pushed_[n];
  });
}

}  // namespace kiln
