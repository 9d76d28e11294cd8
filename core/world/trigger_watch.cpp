#include "core/world/trigger_watch.h"

namespace kiln {
namespace {

// Of one pair in one step. Only a body that crosses this many times its own thickness could slip by.
constexpr double kMostLooks = 4096;
constexpr int kHalvings = 10;  // which find the moment to a thousandth of a step

std::optional<Pose> present_pose(const Model& model, const State& state, BodyId id) {
  const BodyState& body = state.bodies[id];
  if (body.role == Role::kAbsent) return std::nullopt;
  return body.role == Role::kKeyed ? model.motion_at(id, state.time, Side::kBefore).pose : body.motion.pose;
}

Twist move_between(const Pose& from, const Pose& to) {
  return {to.position - from.position, to_rotation_vector(to.rotation * conjugate(from.rotation))};
}

}  // namespace

void TriggerWatch::before_step(const State& state) {
  if (model_.scene.triggers.empty()) return;
  start_ = state.time;
  poses_.resize(state.bodies.size());
  for (BodyId id = 0; id < poses_.size(); ++id) poses_[id] = present_pose(model_, state, id);
}

bool TriggerWatch::senses(const Trigger& trigger, BodyId body) const {
  const BodyDescription& other = model_.scene.bodies[body];
  const auto [low, high] = std::minmax(trigger.body, body);
  return other.type != BodyType::kStatic && (trigger.groups & other.collides_with) != 0 &&
         (other.groups & trigger.collides_with) != 0 &&
         !std::ranges::binary_search(model_.scene.passing_pairs, std::array{low, high});
}

// At a share of the last step, through which both are taken to move evenly.
bool TriggerWatch::overlaps_at(const State& state, const Pair& pair, double share) const {
  std::array<Placement, 2> placed;
  for (int end = 0; end < 2; ++end) {
    const std::optional<Pose> before = poses_[pair[end]], after = present_pose(model_, state, pair[end]);
    std::optional<Pose> pose = share < 1 ? before : after;
    if (!pose) return false;
    if (share < 1 && after) {
      const Twist move = move_between(*pose, *after) * share;
      pose = {pose->position + move.linear, from_rotation_vector(move.angular) * pose->rotation};
    }
    placed[end] = place_body(model_, pair[end], *pose, {});
  }
  PairState near{.scale = model_.scale_of(pair[0], pair[1])};
  PairMemory memory;
  std::vector<Contact> found;
  collide_pair(model_, placed[0], placed[1], 0, 0, memory, near, found);
  return near.set.lowest_gap < -near.scale.dead_band;
}

// Adds the pair's events in the step, and returns whether the body is inside at its end.
bool TriggerWatch::follow(const State& state, const Pair& pair, bool is_inside, std::vector<Event>& events) const {
  double travel = 0, thickness = 0;
  bool comes_or_goes = false;
  for (const BodyId id : pair) {
    const std::optional<Pose> before = poses_[id], after = present_pose(model_, state, id);
    comes_or_goes = comes_or_goes || before.has_value() != after.has_value();
    if (before && after && *before != *after) travel += surface_speed(model_, id, move_between(*before, *after));
    thickness += model_.bodies[id].collider->thickness;
  }
  const auto change = [&](double share) {
    is_inside = !is_inside;
    events.push_back(
        {is_inside ? EventKind::kEnter : EventKind::kExit, start_ + (state.time - start_) * share, pair[1], pair[0]});
  };
  if (start_ == 0 && !is_inside && overlaps_at(state, pair, 0)) change(0);
  if (travel == 0 && !comes_or_goes) return is_inside;

  const int looks = static_cast<int>(std::clamp(std::ceil(2 * travel / thickness), 1.0, kMostLooks));
  for (int look = 0; look < looks; ++look) {
    double early = 1.0 * look / looks, late = (look + 1.0) / looks;
    if (overlaps_at(state, pair, late) == is_inside) continue;
    for (int halving = 0; halving < kHalvings; ++halving) {
      const double middle = (early + late) / 2;
      (overlaps_at(state, pair, middle) == is_inside ? early : late) = middle;
    }
    change(late);
  }
  return is_inside;
}

void TriggerWatch::after_step(const State& state, std::vector<Event>& events) {
  if (model_.scene.triggers.empty()) return;
  // The broad phase's boxes hold each body for all of the step.
  std::vector<Pair> pairs = inside_;
  for (const Trigger& trigger : model_.scene.triggers) {
    state.broad_phase.for_neighbours(trigger.body, [&](BodyId body) {
      if (senses(trigger, body)) pairs.push_back({trigger.body, body});
    });
  }
  std::ranges::sort(pairs);
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  std::erase_if(
      pairs, [&](const Pair& pair) { return !follow(state, pair, std::ranges::binary_search(inside_, pair), events); });
  inside_ = std::move(pairs);
}

}  // namespace kiln
