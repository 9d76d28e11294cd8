#include "core/rigid/island/island_step.h"

#include <utility>

#include "core/rigid/contact/ccd_pairs.h"
#include "core/rigid/contact/resistance.h"
#include "core/rigid/glue/bond_cues.h"
#include "core/rigid/glue/cluster_motion.h"
#include "core/rigid/glue/glue_loads.h"
#include "core/rigid/glue/island_clusters.h"
#include "core/rigid/island/activity.h"
#include "core/rigid/island/nudges.h"
#include "core/rigid/island/sleep.h"
#include "core/rigid/island/substep_size.h"

namespace kiln {
namespace {

// Contacts are looked for over this many of the last substep, which bounds the next.
constexpr double kNextSubstepGrowth = 1.5;

// What an island takes over from those that its bodies were in.
struct IslandHistory {
  double lag = 0;
  SolverMemory solver;
  bool just_placed = false;
  bool is_slow = true;
};

void merge_history(IslandHistory& total, const IslandHistory& more) {
  total = {std::max(total.lag, more.lag),
           {std::max(total.solver.newton_debt, more.solver.newton_debt),
            std::max(total.solver.newton_failures, more.solver.newton_failures)},
           total.just_placed || more.just_placed,
           total.is_slow && more.is_slow};
}

// Whether it bears a load that is likely to set it moving: more than ten times a body's weight.
bool is_jolted(const Island& island) {
  for (std::size_t n = 0; n < island.loads.size(); ++n) {
    if (length(island.loads[n].linear) > 10 * island.model->typical_acceleration) return true;
  }
  return false;
}

// A joint with a frame on each body may be open as placed. The first step closes it, but time 0 shows the scene as it
// was given. Empty at any other time.
std::vector<Pose> poses_before_closing(const Island& island) {
  const auto may_be_open = [](const IslandJoint& joint) { return joint.description->frame_b.has_value(); };
  std::vector<Pose> poses;
  if (island.start > 0 || std::ranges::none_of(island.joints, may_be_open)) return poses;
  for (const BodyState& body : island.bodies) poses.push_back(body.motion.pose);
  return poses;
}

bool has_finite_poses(const Island& island) {
  return std::ranges::all_of(island.bodies, [](const BodyState& body) {
    return is_finite(body.motion.pose.position) && is_finite(body.motion.pose.rotation);
  });
}

}  // namespace

void IslandStepper::step(Island& island, const IslandStepOptions& options) {
  drives_.begin(island);
  // Each conflict that is found makes one more drive give way, and starts the step again.
  for (IslandStepOptions next = options; !try_step(island, next); next.collide_first = true) drives_.rewind(island);
  island.horizon = kInfinity;
  drives_.finish(island);
}

// Returns false, with the island left half-way, if it met a drive that is blocked.
bool IslandStepper::try_step(Island& island, const IslandStepOptions& options) {
  begin(island, options);

  const std::vector<Pose> placed = poses_before_closing(island);
  depenetrator_.remove(island, problem_, margins_.pushed());
  gave_up_ = margins_.pushed_out_of_margin(island) && options.may_give_up;
  if (gave_up_) return true;
  log_overlap(island);
  // Before the snapshot, so that a body's first frame shows the velocity that it starts with.
  if (apply_nudges(island, impulses_until_, island.start + island.model->instant()))
    island.collide(WarmStart::kFromNow);

  if (!options.snapshot.empty()) {
    take_snapshot(island, options);
    for (std::size_t n = 0; n < placed.size(); ++n) options.snapshot[island.ids[n]].pose = placed[n];
  }
  if (options.snapshot_only) return true;

  drives_.begin_substeps(island, problem_);
  for (int substeps_taken = 0;; ++substeps_taken) {
    const double lag = island.lag;
    take_substep(island, substeps_taken);
    if (!lagging_snapshot_.empty()) complete_snapshot(island, lag);
    if (drives_.find_conflict(island, problem_)) return false;
    if (island.time >= island.end || !has_finite_poses(island)) break;
    island.collide(WarmStart::kFromNow);
  }

  margins_.finish(island);
  finish(island);
  update_rest(island, margins_.travelled());
  store_clusters(island);
  return true;
}

void IslandStepper::take_substep(Island& island, int substeps_taken) {
  const double instant = island.model->instant();
  const bool is_discontinuity = apply_scene_impulses(island);
  hold_pieces_together(island);
  island.needs_ccd = island.needs_ccd || has_ccd_pair(island);
  const auto [is_timed, kinds] = impact_policy(island, substeps_taken, is_discontinuity);
  timed_every_impact_ = kinds == ImpactKinds::kAll;
  shifts_.assign(island.size(), Twist{});

  // The impacts of this moment.
  if (is_timed && resolve_impacts(island, kinds, 0, is_discontinuity)) island.collide(WarmStart::kFromNow);

  // Jointed bodies that touch nothing take RK45, unless it would hide an impulse from a joint that can break.
  const double next = next_discontinuity(island, impulses_until_);
  const double stop = next < island.end - instant ? next : island.end;
  const bool may_break = is_discontinuity && std::ranges::any_of(island.joints, &IslandJoint::can_break);
  if (!may_break && try_articulated_substep(island, stop)) return;

  // The coming impacts end the substep, or else are resolved ahead of their time.
  const double chosen = choose_substep(island, stepper_, stop, kinds, substeps_taken);
  double dt = std::min(chosen, island.horizon - island.time);
  if (is_timed &&
      (timed_every_impact_ ? !island.pairs.empty() : std::ranges::any_of(island.pairs, &IslandPair::bouncy))) {
    const double until_impact = time_of_impact(island, kinds, dt, stepper_.free_accelerations(island));
    if (until_impact < dt - instant) dt = std::max(until_impact, instant / 1000);
  } else {
    resolve_impacts(island, kinds, dt, is_discontinuity);
  }

  // The contact solve, and integration.
  stepper_.advance(island, problem_, dt, shifts_);
  if (stop - island.time < instant / 2) island.time = stop;
  margins_.add_substep(island, dt, stepper_.means());

  // Substeps are much alike, and contacts cost far more the further ahead they are looked for. Joints may go on by
  // RK45.
  island.horizon = island.joints.empty() && stop == island.end ? island.time + kNextSubstepGrowth * chosen : kInfinity;
  if (island.horizon > island.end - chosen / 4) island.horizon = kInfinity;
}

void IslandStepper::begin(Island& island, const IslandStepOptions& options) {
  const RigidModel& model = *island.model;
  const IslandHistory history = parallel_fold(
      island.size(), kCheapLoopChunk, IslandHistory{},
      [&](IslandHistory& total, std::size_t n) {
        const BodyState& body = island.bodies[n];
        const BodyId id = island.ids[n];
        const bool slow = total.is_slow && is_slow(model, id, surface_speed(model, id, body.expected));
        merge_history(total, {body.lag, body.solver, body.just_placed, slow});
      },
      merge_history);
  island.lag = history.lag;
  island.solver = history.solver;
  island.time = island.start;
  island.first_loads_at = 0;
  island.horizon = kInfinity;
  island.log = {};
  island.touched = island.needs_ccd = false;
  island.stillness = stillness_of(island);
  island.nearly_still = history.is_slow && !is_jolted(island);
  count_struck_bodies(island);
  for (SupportReaction& reaction : island.reactions) reaction = {reaction.body};
  island.row_motions.clear();
  load_clusters(island);
  align_pieces(island);
  margins_.begin(island);
  impulses_until_ = island.start - model.instant();
  lagging_snapshot_ = {};

  if (options.collide_first) island.collide(WarmStart::kFromLastStep, island.stale_contacts);
  island.place_kinematic_bodies(island.time + model.instant(), Side::kAfter);
  island.has_static_friction = any_pair(island, [](const IslandPair& pair) { return pair.two_frictions; });
  has_allowances_ = history.just_placed || any_pair(island, [](const IslandPair& pair) { return pair.has_allowance; });
  if (has_allowances_) allow_start_overlaps(island);
  find_resistances(island);
}

void IslandStepper::finish(Island& island) {
  const RigidModel& model = *island.model;
  const auto vanishes = [&](BodyId body) {
    if (body == kNone) return false;
    const BodyDescription& description = model.scene.bodies[body];
    return description.vanish_time <= island.end + model.instant() ||
           std::abs(description.release_time - island.end) <= model.instant();
  };
  const auto ends = [&](const IslandPair& pair) { return vanishes(pair.a) || vanishes(pair.b); };
  const auto lets_go = [&](const IslandJoint& j) { return vanishes(j.description->a) || vanishes(j.description->b); };
  const bool loses_support = model.anything_vanishes &&
                             (std::ranges::any_of(island.pairs, ends) || std::ranges::any_of(island.joints, lets_go));
  parallel_for(island.size(), kCheapLoopChunk, [&](std::size_t n) {
    BodyState& body = island.bodies[n];
    body.solver = island.solver;
    body.just_placed = false;
    // The contacts that would make up the lag in the next step will not be there, or will give way.
    if (loses_support) body.motion.velocity = body.motion.velocity + body.support * std::exchange(body.lag, 0);
  });
  for (IslandJoint& joint : island.joints)
    joint.state.articulation_wait = std::max(0, joint.state.articulation_wait - 1);
}

// Returns whether there were any within `horizon`.
bool IslandStepper::resolve_impacts(Island& island, ImpactKinds kinds, double horizon, bool even_if_loaded) {
  if (!has_impact(island, kinds, horizon, even_if_loaded)) return false;
  catch_up(island);
  const auto accelerations = horizon > 0 ? stepper_.free_accelerations(island) : std::span<const Twist>();
  impacts_.resolve(island, problem_, kinds, horizon, accelerations, shifts_);
  return true;
}

// Brings the velocities up to the present time (see `lag` in state.h), before something changes abruptly.
void IslandStepper::catch_up(Island& island) {
  const std::span<const Twist> velocities = stepper_.true_velocities(island, problem_, true);
  for (std::size_t n = 0; n < island.size(); ++n)
    island.bodies[n].expected = island.bodies[n].motion.velocity = velocities[n];
  island.lag = 0;
  for (std::size_t n = 0; !lagging_snapshot_.empty() && n < island.size(); ++n)
    lagging_snapshot_[island.ids[n]].velocity = velocities[n];
  lagging_snapshot_ = {};
}

// Returns whether a key, a change of force or a cue of glue falls on this moment.
bool IslandStepper::apply_scene_impulses(Island& island) {
  const double until = island.time + island.model->instant();
  const bool is_discontinuity = next_discontinuity(island, impulses_until_) <= until;
  if (is_discontinuity) {
    catch_up(island);
    for (std::size_t n = 0; n < island.size(); ++n) {
      BodyState& body = island.bodies[n];
      const Twist change =
          island.model->free_motion.impulse_response(island.ids[n], body.motion.pose, impulses_until_, until);
      body.expected = body.motion.velocity = body.motion.velocity + change;
    }
    apply_nudges(island, std::max(impulses_until_, island.start + island.model->instant()), until);
    island.collide(WarmStart::kFromNow);
    take_bond_cues(island, impulses_until_);
  }
  impulses_until_ = until;
  return is_discontinuity;
}

// Returns whether RK45 took the joints all the way to `stop`.
bool IslandStepper::try_articulated_substep(Island& island, double stop) {
  // A pair that is near with no contact yet may be about to swing into one.
  if (!ArticulatedStepper::suits(island) ||
      (!island.pairs.empty() && longest_substep(island, stepper_) < stop - island.time))
    return false;
  catch_up(island);
  const double dt = stop - island.time;
  if (!articulated_.advance(island, dt)) return false;
  island.time = stop;
  margins_.add_substep(island, dt, articulated_.means());
  return true;
}

void IslandStepper::take_snapshot(Island& island, const IslandStepOptions& options) {
  parallel_for(island.size(), kCheapLoopChunk,
               [&](std::size_t n) { options.snapshot[island.ids[n]] = island.bodies[n].motion; });
  if (options.rough_snapshot) {
    lagging_snapshot_ = options.snapshot;
    return;
  }
  const std::span<const Twist> velocities = stepper_.true_velocities(island, problem_, false);
  for (std::size_t n = 0; n < island.size(); ++n) options.snapshot[island.ids[n]].velocity = velocities[n];
}

// The step's first kick has just made up the lag. Every body shows the same share of it, or an impact would show in the
// body that takes it before the one that gives it, as energy from nowhere.
void IslandStepper::complete_snapshot(const Island& island, double lag) {
  for (std::size_t n = 0; n < island.size(); ++n) {
    Twist& velocity = lagging_snapshot_[island.ids[n]].velocity;
    velocity = velocity + island.bodies[n].support * lag;
  }
  lagging_snapshot_ = {};
}

}  // namespace kiln
