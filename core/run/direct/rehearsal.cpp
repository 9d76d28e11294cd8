#include "core/run/direct/rehearsal.h"

#include "core/world/clusters.h"
#include "core/world/waking.h"

namespace kiln {
namespace {

// Chosen: this many more bodies cost about as much as the one that is steered does in a few trials.
constexpr std::size_t kFewOthers = 8;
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
  for (const Target& target : targets) last_time_ = std::max(last_time_, target.time);
}

StepLog Rehearsal::step() {
  const double rate = model_.accuracy.step_rate, until = (std::round(state_.time * rate) + 1) / rate;
  for (std::size_t t = 0; t < targets_.size(); ++t) {
    if (is_due(model_, state_, until, targets_[t])) misses_[t] = miss_of(model_, stepper_, state_, targets_[t]);
  }
  return stepper_.step(state_, until);
}

// Far bodies that are slow are put to sleep, since the hero may yet land on them. Returns whether there were many.
bool Rehearsal::leave_out_the_far(BodyId hero) {
  std::vector<bool> is_kept(state_.bodies.size());
  add_tied(model_, state_, hero, is_kept);
  const auto radius_of = [&](BodyId id) { return model_.bodies[id].collider->radius; };
  std::vector<std::pair<double, BodyId>> gaps;
  for (const BodyId id : state_.awake) {
    const double distance = length(state_.bodies[id].motion.pose.position - state_.bodies[hero].motion.pose.position);
    if (!is_kept[id]) gaps.emplace_back(distance - radius_of(id) - radius_of(hero), id);
  }
  if (gaps.size() <= kFewOthers && !is_thinned_) return false;
  std::ranges::sort(gaps);
  for (std::size_t i = 0; i < std::min(gaps.size(), kFewOthers) && gaps[i].first < radius_of(hero) / 2; ++i)
    add_tied(model_, state_, gaps[i].second, is_kept);

  // The pieces of a cluster must all fare alike.
  const auto is_slow = [&](BodyId id) {
    constexpr double kSlowShare = 0.1;
    const BodyId first = state_.bodies[id].cluster ? pieces_with(state_.bodies[id])[0].id : id;
    return surface_speed(model_, first, state_.bodies[first].motion.velocity) <
           kSlowShare * model_.natural_speed(radius_of(first));
  };
  std::vector<std::pair<BodyId, Role>> roles;
  for (const BodyId id : state_.awake) {
    if (!is_kept[id]) roles.emplace_back(id, is_slow(id) ? Role::kAsleep : Role::kAbsent);
  }
  for (const auto& [id, role] : roles) {
    BodyState& body = state_.bodies[id];
    body = {.motion = {body.motion.pose, {}}, .role = role, .cluster = role == Role::kAsleep ? body.cluster : nullptr};
    update_placement(model_, state_, id, {});
  }
  tidy_awake(state_);
  return true;
}

void Rehearsal::forecast() {
  // A cluster makes its factor when that is first needed, so two threads cannot share one.
  if (has_glue(model_.scene)) restore_clusters(model_, saved_clusters(state_), state_);
  const BodyId hero = targets_[0].body;
  for (int steps = 1; !is_over(); ++steps) {
    step();
    if (steps % kStepsBetweenThinnings == 0) is_thinned_ = leave_out_the_far(hero);
    if (!is_thinned_ || state_.bodies[hero].role == Role::kAwake) continue;
    for (std::size_t t = 0; t < targets_.size(); ++t) {
      Target now = targets_[t];
      now.time = state_.time;
      if (targets_[t].time >= state_.time - model_.instant()) misses_[t] = miss_of(model_, stepper_, state_, now);
    }
    return;
  }
}

}  // namespace kiln
