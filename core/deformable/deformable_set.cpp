#include "core/deformable/deformable_set.h"

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/deformable/contact/proximity.h"
#include "core/deformable/sleep.h"
#include "core/deformable/tearing.h"
#include "core/scene/accuracy.h"

namespace kiln {
namespace {

// 0.3 at draft, 0.1 at film and 0.01 at reference.
double tolerance_of(const SceneDescription& scene) {
  return std::min(1.0, 30 * std::sqrt(accuracy_of(scene.solver, scene.timing.fps).tolerance));
}

Aabb coasting_box(const Deformable& deformable, double dt) {
  Aabb box = deformable.bounds;
  if (deformable.state.sleep.asleep) return box;
  for (std::uint32_t point = 0; point < deformable.points(); ++point)
    box = merged(box, deformable.state.points[point] + deformable.state.mean_velocities[point] * dt);
  return box;
}

template <class T, class Key>
void sort_without_repeats(std::vector<T>& list, const Key& key_of) {
  std::ranges::sort(list, {}, key_of);
  const auto same = [&](const T& a, const T& b) { return std::invoke(key_of, a) == std::invoke(key_of, b); };
  list.erase(std::unique(list.begin(), list.end(), same), list.end());
}

// Whether it is asleep, and all the bodies that it may be resting on are still there.
bool is_left_alone(const Deformable& deformable, const SubsystemStep& step) {
  return deformable.state.sleep.asleep && std::ranges::all_of(deformable.state.sleep.neighbours, [&](BodyId body) {
           return step.obstacle(body).has_value();
         });
}

// The events of a step that the deformable was awake for, and that it began with so many splits.
void log_changes(const Deformable& deformable, std::size_t splits, const SubsystemStep& step,
                 std::vector<Event>& events) {
  const DeformableState& state = deformable.state;
  const auto add = [&](EventKind kind, double time, const Vec3& point = {}) {
    events.push_back({.kind = kind, .time = time, .point = point, .deformable_a = deformable.index});
  };
  const double end = step.start + step.dt;
  for (const Pin& pin : deformable.description.pins) {
    if (std::floor(pin.release_time / step.dt) == static_cast<double>(step.index))
      add(EventKind::kRelease, pin.release_time);
  }
  for (const Split& split : std::span(state.splits).subspan(splits))
    add(EventKind::kBreak, end, state.points[split.from]);
  if (state.sleep.asleep) add(EventKind::kSleep, end);
  if (!state.present) add(EventKind::kLeftBounds, end);
}

}  // namespace

DeformableSet::DeformableSet(const SceneDescription& scene, PinGuide guide)
    : guide_(std::move(guide)), tolerance_(tolerance_of(scene)), reaches_(scene.deformables->items.size()) {
  for (std::uint32_t index = 0; index < reaches_.size(); ++index) deformables.emplace_back(scene, index);
}

void DeformableSet::set_reach(Deformable& deformable, const Aabb& swept, const SubsystemStep& step) {
  deformable.rewind();
  const double moved = max_component(swept.size() - deformable.bounds.size());
  Reach& reach = reaches_[deformable.index];
  reach.box =
      grown(swept, 2 * deformable.skin + deformable.mean_edge / 4 + moved + 2 * deformable.gravity * square(step.dt));
  reach.bodies = step.obstacles_in(reach.box);
  reach.is_new = true;
  std::erase_if(reach.bodies, [&](const Obstacle& body) {
    return !groups_meet(deformable.description, deformable.scene.bodies[body.body]);
  });
  for (const Pin& pin : deformable.description.pins) {
    for_each_carrier(pin, [&](BodyId id) {
      if (const auto body = step.obstacle(id)) reach.bodies.push_back(*body);
    });
  }
  reach.constraints = gather_constraints(deformable, step, histories, reach.bodies);
}

void DeformableSet::form_islands() {
  DisjointSets sets;
  sets.reset(deformables.size());
  std::map<BodyId, std::uint32_t> first_near;
  for (std::uint32_t a = 0; a < deformables.size(); ++a) {
    for (std::uint32_t b = 0; b < a; ++b) {
      if (overlaps(reaches_[a].box, reaches_[b].box) &&
          groups_meet(deformables[a].description, deformables[b].description))
        sets.join(a, b);
    }
    for (const Pin& pin : deformables[a].description.pins) {
      if (const auto* stitches = std::get_if<Stitches>(&pin.goals)) sets.join(a, stitches->item);
    }
    for (const Obstacle& body : reaches_[a].bodies) {
      if (body.mass > 0) sets.join(a, first_near.try_emplace(body.body, a).first->second);
    }
  }
  std::map<std::uint32_t, Members> groups;
  for (std::uint32_t index = 0; index < deformables.size(); ++index) {
    if (deformables[index].state.present) groups[sets.root_of(index)].push_back(index);
  }
  std::map<Members, Island> islands;
  for (const auto& [root, members] : groups) islands[members] = std::move(islands_[members]);
  islands_ = std::move(islands);
}

void DeformableSet::solve(const Members& members, Island& island, const SubsystemStep& step) {
  std::vector<Deformable*> own;
  std::vector<BodyConstraint> constraints;
  island.bodies.clear();
  for (const std::uint32_t index : members) {
    own.push_back(&deformables[index]);
    own.back()->rewind();
    reaches_[index].is_new = false;
    island.bodies.insert(island.bodies.end(), reaches_[index].bodies.begin(), reaches_[index].bodies.end());
    constraints.insert(constraints.end(), reaches_[index].constraints.begin(), reaches_[index].constraints.end());
  }
  sort_without_repeats(island.bodies, &Obstacle::body);
  sort_without_repeats(constraints, &BodyConstraint::place);
  island.driven = is_driven(own, island.bodies, step, guide_);
  island.asleep = !island.driven && std::ranges::all_of(own, [&](const Deformable* deformable) {
    return is_left_alone(*deformable, step);
  }) && std::ranges::all_of(island.bodies, [](const Obstacle& body) { return body.mass == 0 || body.asleep; });
  if (island.asleep) return;
  if (!island.stepper) island.stepper = std::make_unique<Substepper>(own);
  island.stepper->solve({step, guide_, histories, constraints, tolerance_, sleep_damping_of(own)}, island.bodies);
}

// A deformable that left its speculative margin may have missed a contact, so its step must be solved again.
bool DeformableSet::widen_reaches(const SubsystemStep& step) {
  bool any = false;
  for (const auto& [members, island] : islands_) {
    for (std::uint32_t slot = 0; slot < members.size() && !island.asleep; ++slot) {
      Deformable& deformable = deformables[members[slot]];
      const Aabb swept = island.stepper->swept_box(slot), before = reaches_[deformable.index].box;
      if (contains(before, grown(swept, (1 + kSkinMargin) * deformable.skin))) continue;
      set_reach(deformable, merged(before, swept), step);
      any = true;
    }
  }
  return any;
}

void DeformableSet::finish(const Members& members, Island& island, const SubsystemStep& step, SubsystemLog& log) {
  island.histories.clear();
  if (island.asleep) {
    for (const Obstacle& body : island.bodies) {
      if (const auto found = histories.find(body.body); found != histories.end()) {
        log.reactions.push_back({body.body, found->second.last});
        island.histories[body.body] = {found->second.last, found->second.last, step.dt};
      }
    }
  } else {
    island.stepper->finish(log, island.histories);
    if (!log.not_finite.empty()) return;
    for (const std::uint32_t index : members) {
      if (std::exchange(deformables[index].state.sleep.asleep, false))
        log.events.push_back({.kind = EventKind::kWake, .time = step.start, .deformable_a = index});
    }
    update_sleep(island.stepper->solver(), island.driven, step.dt);
  }
  for (const std::uint32_t index : members) {
    Deformable& deformable = deformables[index];
    deformable.state.sleep.neighbours.clear();
    if (deformable.state.sleep.asleep) {
      for (const Obstacle& body : reaches_[index].bodies) deformable.state.sleep.neighbours.push_back(body.body);
    }
    if (island.asleep) continue;
    const std::size_t splits = deformable.state.splits.size();
    if (tear_where_overstrained(deformable)) {
      island.stepper.reset();
    } else {
      deformable.begin_step();
    }
    deformable.state.present =
        !deformable.scene.kill_bounds || contains(*deformable.scene.kill_bounds, deformable.centre());
    if (!deformable.state.present) deformable.state.pin_force = {};
    log_changes(deformable, splits, step, log.events);
  }
}

void DeformableSet::solve_new_islands(const SubsystemStep& step) {
  std::vector<std::pair<const Members, Island>*> chosen;
  for (auto& entry : islands_) {
    if (std::ranges::any_of(entry.first, [&](std::uint32_t index) { return reaches_[index].is_new; }))
      chosen.push_back(&entry);
  }
  parallel_for(chosen.size(), 1, [&](std::size_t i) { solve(chosen[i]->first, chosen[i]->second, step); });
}

void DeformableSet::finish_islands(const SubsystemStep& step, SubsystemLog& log) {
  std::vector<std::pair<const Members, Island>*> chosen;
  chosen.reserve(islands_.size());
  for (auto& entry : islands_) chosen.push_back(&entry);
  std::vector<SubsystemLog> logs(chosen.size());
  parallel_for(chosen.size(), 1, [&](std::size_t i) { finish(chosen[i]->first, chosen[i]->second, step, logs[i]); });
  histories.clear();
  for (auto& [members, island] : islands_) histories.merge(island.histories);
  for (const SubsystemLog& own : logs) {
    log.residual = std::max(log.residual, own.residual);
    log.events.insert(log.events.end(), own.events.begin(), own.events.end());
    log.reactions.insert(log.reactions.end(), own.reactions.begin(), own.reactions.end());
    log.warnings.insert(log.warnings.end(), own.warnings.begin(), own.warnings.end());
    if (log.not_finite.empty()) log.not_finite = own.not_finite;
  }
}

void DeformableSet::step(const SubsystemStep& step, SubsystemLog& log) {
  for (Deformable& deformable : deformables) {
    if (deformable.state.present) {
      set_reach(deformable, coasting_box(deformable, step.dt), step);
    } else {
      reaches_[deformable.index] = {};
    }
  }
  do {
    form_islands();
    solve_new_islands(step);
  } while (widen_reaches(step));
  finish_islands(step, log);
}

SubsystemSample DeformableSet::sample() const {
  SubsystemSample sample;
  for (const Deformable& deformable : deformables) {
    sample.deformables.push_back(deformable.sample());
    if (deformable.state.present) sample.kinetic_energy += deformable.kinetic_energy();
    sample.potential_energy += deformable.stored_energy + deformable.state.contact_energy;
    for (std::uint32_t point = 0; point < deformable.points(); ++point)
      sample.potential_energy -=
          deformable.masses[point] * dot(deformable.scene.gravity, deformable.state.points[point]);
    if (deformable.state.sleep.asleep || !deformable.state.present) continue;
    sample.deepest_overlap = std::max(sample.deepest_overlap, deformable.state.overlap);
    ++sample.awake;
  }
  return sample;
}

}  // namespace kiln
