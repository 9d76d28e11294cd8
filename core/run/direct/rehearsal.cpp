#include "core/run/direct/rehearsal.h"

#include "core/world/clusters.h"
#include "core/world/waking.h"

namespace kiln {
namespace {

constexpr int kStepsBetweenThinnings = 8;

// The body, and the awake ones that glue, joints and springs tie to it, directly or not.
void add_tied(const Model& model, const State& state, BodyId body, std::vector<bool>& is_kept) {
  std::vector<BodyId> open{body};
  while (!open.empty()) {
    const BodyId id = open.back();
    open.pop_back();
    if (is_kept[id] || state.bodies[id].role != Role::kAwake) continue;
    is_kept[id] = true;
    for_partners(model, state, id, [&](BodyId other) { open.push_back(other); });
  }
}

}  // namespace

Rehearsal::Rehearsal(const Model& model, State state, std::span<const Target> targets)
    : model_(model), state_(std::move(state)), targets_(targets), misses_(targets.size()) {
  // A deformed collider belongs to the stepper that made it. This one's will make its own.
  for (const BodyId id : model.kinematic_bodies) state_.placements[id].collider = model.bodies[id].collider;
  for (const Target& target : targets) last_time_ = std::max(last_time_, target.time);
}

StepLog Rehearsal::step() {
  const double rate = model_.accuracy.step_rate, until = (std::round(state_.time * rate) + 1) / rate;
  for (std::size_t t = 0; t < targets_.size(); ++t) {
    if (is_due(model_, state_, until, targets_[t])) misses_[t] = miss_of(model_, stepper_, state_, targets_[t]);
  }
  work_ += static_cast<double>(state_.awake.size());
  return stepper_.step(state_, until);
}

// Slow bodies are made static, since the hero may yet land on them. Returns whether there were many.
bool Rehearsal::leave_out_the_far(BodyId hero) {
  constexpr double kSlowShare = 0.1;
  constexpr std::size_t kMostNeighbours = 4;
  std::vector<bool> is_kept(state_.bodies.size());
  add_tied(model_, state_, hero, is_kept);
  const auto others = std::ranges::count_if(state_.awake, [&](BodyId id) { return !is_kept[id]; });
  if (others <= kFewOthers && !is_thinned_) return false;

  const auto radius_of = [&](BodyId id) { return model_.bodies[id].collider->radius; };
  std::vector<std::pair<double, BodyId>> gaps;
  for (const BodyId id : state_.awake) {
    const double distance = length(state_.bodies[id].motion.pose.position - state_.bodies[hero].motion.pose.position);
    const double gap = distance - radius_of(id) - radius_of(hero);
    if (gap < 0 && !is_kept[id] && !state_.bodies[id].cluster && !is_slower(id, kSlowShare)) gaps.emplace_back(gap, id);
  }
  std::ranges::sort(gaps);
  for (std::size_t i = 0; i < std::min(gaps.size(), kMostNeighbours); ++i)
    add_tied(model_, state_, gaps[i].second, is_kept);

  for (const BodyId id : state_.awake) {
    if (is_kept[id]) continue;
    BodyState& body = state_.bodies[id];
    body = {.motion = {body.motion.pose, {}}, .role = is_slower(id, kSlowShare) ? Role::kStatic : Role::kAbsent};
    update_placement(model_, state_, id, {});
  }
  tidy_awake(state_);
  return true;
}

bool Rehearsal::is_slower(BodyId body, double share) const {
  return surface_speed(model_, body, state_.bodies[body].motion.velocity) <
         share * model_.natural_speed(model_.bodies[body].collider->radius);
}

bool Rehearsal::forecast(double most_work) {
  constexpr double kRestingShare = 0.02, kRestingTime = 0.05;
  const BodyId hero = targets_[0].body;
  double moved_at = state_.time;
  for (int steps = 0; !is_over(); ++steps) {
    if (steps % kStepsBetweenThinnings == 0) is_thinned_ = leave_out_the_far(hero);
    // A cluster makes its factor when that is first needed, so two threads cannot share one.
    if (steps == 0 && has_glue(model_.scene)) restore_clusters(model_, saved_clusters(state_), state_);
    step();
    if (is_thinned_ && work_ > most_work) return false;
    if (!is_slower(hero, kRestingShare)) moved_at = state_.time;
    if (!is_thinned_ || state_.time < moved_at + kRestingTime) continue;
    for (std::size_t t = 0; t < targets_.size(); ++t) {
      Target now = targets_[t];
      now.time = state_.time;
      if (targets_[t].time >= state_.time - model_.instant()) misses_[t] = miss_of(model_, stepper_, state_, now);
    }
    break;
  }
  return true;
}

}  // namespace kiln
