#include "core/run/settle/settle.h"

#include <map>
#include <numbers>

#include "core/run/settle/held_scene.h"
#include "core/run/settle/named_findings.h"
#include "core/run/settle/relaxation.h"
#include "core/run/settle/static_checks.h"
#include "core/scene/deformables.h"
#include "core/scene/liquids.h"

namespace kiln {
namespace {

constexpr double kProofSeconds = 1;

// The stability test tilts ("leans") gravity. Its numbers are chosen, as a trade between its time and what it finds.
constexpr int kMostLeaningRounds = 8;
constexpr double kLeaningSeconds = 2;  // at most, each way
constexpr double kGivesWay = 0.01;     // a move, as a share of the body's size
constexpr double kUnmoved = 0.25;      // a move, as a share of the overlap that the quality allows

bool is_at_rest(const StoredState& state) {
  return std::ranges::all_of(state.bodies, [](const StoredBody& body) { return body.asleep || !body.present; }) &&
         std::ranges::all_of(state.deformables, &StoredDeformable::asleep) &&
         std::ranges::all_of(state.liquids, &StoredLiquid::asleep);
}

void wake_what_changed(Settling& settling, const SettleSettings& settings, const History& history) {
  for (const BodyId body : settings.locked) settling.pin_in_place(body);
  const std::set<BodyId> disturbed = disturbed_bodies(settling.model(), settling.state(), settings.locked, history);
  for (const StoredBody& body : settling.state().bodies) {
    const bool waits_for_cue = settling.model().scene.bodies[body.body].asleep;
    if (body.asleep && !waits_for_cue && disturbed.contains(body.body)) settling.wake(body.body);
  }
  for (const BodyId body : history.stuck) {
    if (settling.body(body).asleep) settling.pin_in_place(body);
  }
}

// Leans gravity four ways, so that what is about to tip or slide does. Returns the bodies that gave way.
std::set<BodyId> lean(Settling& settling, const std::set<BodyId>& doubtful, double degrees) {
  const Model& model = settling.model();
  const Vec3 gravity = model.scene.gravity, down = normalized(gravity);
  const Vec3 across = normalized(cross(down, std::abs(down.x) < 0.5 ? kUnitX : kUnitY)), along = cross(down, across);
  const std::vector<StoredBody> before = settling.state().bodies;
  std::set<BodyId> gave_way;
  const auto rest = [&](const Vec3& pull, double seconds) {
    for (const BodyId body : doubtful) settling.wake(body);
    for (const BodyId body : gave_way) settling.wake(body);  // which also stops what rolls
    settling.rest(pull, seconds);
    for (const StoredBody& was : before) {
      const StoredBody& now = settling.body(was.body);
      if (distance_between(model, was, now) > kGivesWay * model.bodies[was.body].collider->size)
        gave_way.insert(was.body);
    }
  };
  for (const Vec3& axis : {across, -across, along, -along})
    rest(rotate(about_axis(axis, degrees * std::numbers::pi / 180), gravity), kLeaningSeconds);
  rest(gravity, model.scene.timing.duration);
  return gave_way;
}

// Leans again whatever gave way. What keeps doing so is left anywhere, perhaps on an edge, so gentler leans then find
// it a pose that holds a part of the margin. Returns the bodies whose last pose has not held the whole margin.
std::set<BodyId> enforce_stability_margin(Settling& settling, double degrees) {
  std::set<BodyId> doubtful = settling.woken(), unstable;
  for (const double share : {1.0, 0.5, 0.25}) {
    for (int round = 1; round <= kMostLeaningRounds && !doubtful.empty(); ++round) {
      doubtful = lean(settling, doubtful, share * degrees);
      if (!is_at_rest(settling.state())) return {};
      const bool gets_whole_margin_again = share == 1 && round < kMostLeaningRounds;
      if (!gets_whole_margin_again) unstable.insert(doubtful.begin(), doubtful.end());
    }
  }
  return unstable;
}

// An island that was woken and came to rest where it was gets its old numbers back, so that a diff leaves it out.
void restore_unmoved(const Model& model, const StoredState& start, const History& history, Settled& settled) {
  StoredState& state = settled.state;
  std::vector<bool> moved(settled.islands.size()), reloaded(settled.islands.size());  // by island
  std::vector<const StoredBody*> old_bodies(settled.islands.size());
  for (const StoredBody& body : start.bodies) old_bodies[body.body] = &body;
  for (const StoredBody& body : state.bodies) {
    const StoredBody* old = old_bodies[body.body];
    const double tolerance = kUnmoved * model.accuracy.overlap_limit * model.bodies[body.body].collider->size;
    if (old == nullptr || !body.asleep || distance_between(model, *old, body) > tolerance)
      moved[settled.islands[body.body]] = true;
  }
  for (StoredBody& body : state.bodies) {
    if (!moved[settled.islands[body.body]]) body.pose = old_bodies[body.body]->pose;
    if (old_bodies[body.body] != nullptr && body.pose == old_bodies[body.body]->pose) ++settled.kept;
  }

  std::map<std::pair<BodyId, BodyId>, int> listed_in;  // a bit for the old state, and one for the new
  for (const StoredContact& contact : start.contacts) listed_in[std::minmax(contact.a, contact.b)] |= 1;
  for (const StoredContact& contact : state.contacts) listed_in[std::minmax(contact.a, contact.b)] |= 2;
  const auto marks = [&](const std::vector<bool>& by_island, BodyId a, BodyId b) {
    const auto is_marked = [&](BodyId body) {
      return model.inertias[body].mass > 0 && by_island[settled.islands[body]];
    };
    return is_marked(a) || is_marked(b);
  };
  for (const auto& [pair, bits] : listed_in) {
    const auto [a, b] = pair;
    if (bits != 3 || marks(moved, a, b) || std::ranges::binary_search(history.changed, a) ||
        std::ranges::binary_search(history.changed, b))
      reloaded[settled.islands[a]] = reloaded[settled.islands[b]] = true;
  }
  const auto is_kept = [&](const StoredContact& contact) { return !marks(reloaded, contact.a, contact.b); };
  std::erase_if(state.contacts, is_kept);
  std::ranges::copy_if(start.contacts, std::back_inserter(state.contacts), is_kept);
  std::ranges::stable_sort(state.contacts, {}, [](const StoredContact& c) { return std::pair(c.a, c.b); });
}

void list_by_body(const Model& model, const SettleSettings& settings, const std::set<BodyId>& unstable,
                  Settled& settled) {
  const double far = settings.moved_far > 0 ? settings.moved_far : 1 / metres_in(model.scene.unit);
  for (const StoredBody& body : settled.state.bodies) {
    const BodyId id = body.body;
    if (!body.present) {
      settled.fell_out.push_back(id);
      continue;
    }
    if (!body.asleep)
      settled.restless.push_back({id, surface_speed(model, id, {body.velocity, body.angular_velocity})});
    const auto centre_at = [&](const Pose& pivot) { return principal_pose(model.inertias[id], pivot).position; };
    const double distance = length(centre_at(body.pose) - centre_at(model.scene.bodies[id].pose));
    if (distance > far) settled.moved_far.push_back({id, distance});
    if (unstable.contains(id)) settled.unstable.push_back(id);
  }
  const auto fastest = [](const auto& stored) {
    double speed = 0;
    for (const Vec3& velocity : stored.velocities) speed = std::max(speed, length(velocity));
    return speed;
  };
  for (const StoredDeformable& stored : settled.state.deformables) {
    if (!stored.asleep) settled.restless.push_back({.speed = fastest(stored), .deformable = stored.item});
  }
  for (const StoredLiquid& stored : settled.state.liquids) {
    if (!stored.asleep) settled.restless.push_back({.speed = fastest(stored), .liquid = stored.item});
  }
  std::ranges::stable_sort(settled.restless, std::greater(), &RestlessBody::speed);
  std::ranges::stable_sort(settled.moved_far, std::greater(), &MovedBody::distance);
}

void note_deformable_drift(std::span<const StoredDeformable> start, std::span<const StoredDeformable> now,
                           Drift& drift) {
  for (std::size_t i = 0; i < start.size(); ++i) {
    for (std::size_t point = 0; point < start[i].points.size(); ++point) {
      const double distance = length(now[i].points[point] - start[i].points[point]);
      if (distance > drift.deformable_distance) {
        drift.deformable_distance = distance;
        drift.deformable = start[i].item;
      }
    }
  }
}

// The scene is held, and ordered by place. `earlier` is the start before anything in it was lifted.
Settled settle_held(const SceneDescription& held, const RunOptions& options, const StoredState& earlier,
                    const SettleSettings& settings, const History& history) {
  Settled settled;
  run_with_threads(options.threads, [&] {
    const Model model(held);
    Settling settling(model, options);
    wake_what_changed(settling, settings, history);
    settling.rest(held.gravity, held.timing.duration);
    std::set<BodyId> unstable;
    if (settings.stability_margin > 0 && held.gravity != Vec3{} && is_at_rest(settling.state()))
      unstable = enforce_stability_margin(settling, settings.stability_margin);
    for (const BodyId body : history.unstable) {
      if (!settling.woken().contains(body)) unstable.insert(body);
    }

    std::set<BodyId> jammed = settling.pinned();
    for (const BodyId body : settings.locked) jammed.erase(body);
    settled.stuck = stuck_bodies(model, settling.state(), settings.locked, jammed);
    for (const StuckBody& stuck : settled.stuck) settling.pin_in_place(stuck.body);
    for (const BodyId body : settling.pinned()) unstable.erase(body);

    settled.state = settling.state();
    std::erase_if(settled.state.bodies, [&](const StoredBody& body) { return held.bodies[body.body].appear_time > 0; });
    settled.islands = islands_of(model, settled.state, settling.pinned());
    restore_unmoved(model, earlier, history, settled);
    list_by_body(model, settings, unstable, settled);
    settled.woken = std::ssize(settling.woken());
    settled.report = settling.report();
  });
  return settled;
}

}  // namespace

const std::string& name_of(const RestlessBody& restless, const SceneDescription& scene) {
  if (restless.liquid != kNone) return scene.liquids->liquids[restless.liquid].name;
  return restless.body != kNone ? scene.bodies[restless.body].name : scene.deformables->items[restless.deformable].name;
}

Settled settle(const SceneDescription& scene, const RunOptions& options, const SettleSettings& settings,
               const History& history) {
  const SceneDescription held = thickened(held_at_start(scene, true), settings.rest_offset);
  const OrderedScene ordered(held);
  const Renumbering& ids = ordered.by_place().bodies;
  SettleSettings ordered_settings = settings;
  ordered_settings.locked = ids.sorted(settings.locked);
  StoredState start = options.start;
  lift_onto_supports(held, history.edits, settings.locked, start);
  Settled settled = settle_held(ordered.scene(), with_start(options, ordered.by_place()(std::move(start))),
                                ordered.by_place()(options.start), ordered_settings,
                                {ids.sorted(history.changed), ids.sorted(history.stuck), ids.sorted(history.unstable)});
  return by_name(std::move(settled), ordered.by_name(), held);
}

Drift measure_drift(const SceneDescription& scene, const RunOptions& options, const SettleSettings& settings) {
  SceneDescription held = thickened(held_at_start(scene, false), settings.rest_offset);
  RunOptions proof = options;
  pin(settings.locked, held, proof.start);
  const OrderedScene ordered(held);
  proof.start = ordered.by_place()(std::move(proof.start));
  Drift drift{kProofSeconds};
  run_with_threads(options.threads, [&] {
    Run run(ordered.scene(), proof, kProofSeconds);
    const std::vector<BodyState> start = run.state().bodies;
    const std::vector<StoredDeformable> first_forms = stored_subsystems(run).deformables;
    while (run.state().time < kProofSeconds) {
      run.step();
      if (!first_forms.empty()) note_deformable_drift(first_forms, stored_subsystems(run).deformables, drift);
      for (const BodyId body : run.state().awake) {
        const double distance =
            distance_between(run.model(), body, start[body].motion.pose, run.state().bodies[body].motion.pose);
        if (distance > drift.distance) {
          drift.distance = distance;
          drift.body = body;
        }
      }
    }
  });
  drift.body = ordered.by_name().bodies(drift.body);
  drift.deformable = ordered.by_name().deformables(drift.deformable);
  return drift;
}

void show_state(const SceneDescription& scene, const RunOptions& options, FrameSink& sink) {
  SceneDescription still = held_at_start(scene, true);
  still.timing.duration = 0;
  still.timing.range.reset();
  RunOptions frozen = options;
  // Nothing may move before the frame is taken, not even out of an overlap.
  for (BodyDescription& body : still.bodies) body.collides_with = 0;
  still.joints.clear();
  frozen.start.joints.clear();
  bake(still, frozen, sink);
}

}  // namespace kiln
