#include "core/deformable/substepper.h"

namespace kiln {
namespace {

// These are chosen, as trades between time and accuracy.
constexpr int kMostHalvings = 5;
constexpr int kMostHalvingsToConverge = 3;  // what is still unsolved then is pinched, and no step would solve it
constexpr int kEasyIterations = 6;
// Of the usual tolerance, whose error would keep bodies trembling as they come to rest.
constexpr double kRestingTolerance = 0.05;
// Times the tolerance: the change of speed in a substep, as a fraction of the speed. A bounce then loses about eight
// times that fraction of its energy.
constexpr double kGreatestJolt = 0.07;
constexpr double kJoltFading = 10;  // 1/s
constexpr double kSlowSpeed = 0.5;  // m/s: what is slower is not followed more finely
// A substep damps as a damping time of its own length would. One that is this fraction of the material's adds little.
constexpr double kHarmlessDamping = 0.5;

// Times the square of the tolerance: the fraction of the energy that a smooth motion may hide; see hidden_share.
constexpr double kMostHidden = 0.06;
constexpr int kMostHalvingsWhenSmooth = 3;

// Houbolt's method hides about m (a dt)^2 of the energy of each point whose path bends with a steady acceleration a,
// and gives it back when that eases. This is its fraction of the island's energy, with that of a fall by its own size.
double hidden_share(const IslandLayout& layout) {
  double hidden = 0, whole = 0;
  for (const Deformable* deformable : layout.deformables) {
    const DeformableState& state = deformable->state;
    hidden += (state.smoothness.size_sum - deformable->mass * length_squared(state.pace.falling)) *
              square(state.pace.last_substep);
    whole += deformable->mass * deformable->gravity * length(deformable->bounds.size());
    for (std::uint32_t point = 0; point < deformable->points(); ++point) {
      whole += deformable->masses[point] * length_squared(state.velocities[point]) / 2;
    }
  }
  return hidden / whole;
}

int most_useful_halvings(const IslandLayout& layout, double dt) {
  double least = kInfinity;
  for (const Deformable* deformable : layout.deformables) least = std::min(least, deformable->description.damping_time);
  int halvings = 0;
  while (halvings < kMostHalvings && std::ldexp(dt, -halvings) > kHarmlessDamping * least) ++halvings;
  return halvings;
}

}  // namespace

// A row is linear about the end of the bodies' own step, so what earlier substeps did to them goes into its gap.
// Friction resists only the slip of this substep. An overlap is left to the bodies' next step, which adds no speed for
// it.
std::vector<BodyConstraint> Substepper::constraints_in(const WholeStep& whole, double substep) const {
  std::vector<BodyConstraint> rows(whole.constraints.begin(), whole.constraints.end());
  for (BodyConstraint& row : rows) {
    double offset = 0, drift = 0;
    for (const auto& [id, on] : {std::pair(row.a, row.on_a), std::pair(row.b, row.on_b)}) {
      const auto course = std::ranges::lower_bound(courses_, id, {}, [](const BodyCourse& c) { return c.body().body; });
      if (course == courses_.end() || course->body().body != id) continue;
      const Twist before = course->offset_after(0), during = course->drift_in(substep);
      offset += dot(on.linear, before.linear) + dot(on.angular, before.angular);
      drift += dot(on.linear, during.linear) + dot(on.angular, during.angular);
    }
    if (row.friction > 0) {
      row.gap = row.gap * (substep / whole.step.dt) + drift;
    } else {
      row.gap = (row.least == 0 ? std::max(row.gap + offset, 0.0) : row.gap + offset) + drift;
    }
  }
  return rows;
}

bool Substepper::try_substep(const WholeStep& whole, double from, double to) {
  const SubsystemStep& step = whole.step;
  const Substep substep{
      step.forces, step.start + from * step.dt, (to - from) * step.dt, step.index == 0 && from == 0, memory_,
      to - from,   step.surface_loads};
  std::vector<NearBody> bodies;
  bodies.reserve(courses_.size());
  for (const BodyCourse& course : courses_) {
    NearBody& body = bodies.emplace_back(course.between(from, to));
    const auto found = histories_.find(body.body);
    if (found == histories_.end()) continue;
    const auto& [last, before, last_substep] = found->second;
    // Its own way already has that of the acceleration that it assumed.
    body.recentring = (last * memory_ - body.assumed) * ((last_substep - substep.dt) / (2 * substep.dt));
  }
  const std::vector<BodyConstraint> constraints = constraints_in(whole, substep.dt);
  return solver_.solve({substep, whole.guide, histories_, constraints,
                        whole.tolerance * (whole.sleep_damping > 0 ? kRestingTolerance : 1), whole.sleep_damping},
                       bodies);
}

// Of solids, shells and the bodies that deformables push. Cloth and ropes keep none of their own impacts at any step.
Substepper::Jolt Substepper::greatest_jolt(double substep) const {
  const IslandLayout& layout = solver_.layout();
  const double gentle = 2 * layout.deformables[0]->gravity * substep;  // as in a fall, a slide or a swing
  Jolt greatest;
  const auto weigh = [&](double mass, const Vec3& velocity, const Vec3& change) {
    const double size = length(change) - gentle;
    if (size > 0 && mass * square(size) > greatest.energy)
      greatest = {size, std::abs(dot(velocity, change)) / length(change), mass * square(size)};
  };
  for (std::uint32_t slot = 0; slot < layout.deformables.size(); ++slot) {
    const Deformable& deformable = *layout.deformables[slot];
    if (deformable.kind == DeformableKind::kRope || deformable.kind == DeformableKind::kCloth) continue;
    Vec3 before, after;
    for (std::uint32_t point = 0; point < deformable.points(); ++point) {
      before += deformable.mean_velocity(point, substep, memory_) * deformable.masses[point];
      after += solver_.moves()[layout.firsts[slot] + point] * (deformable.masses[point] / substep);
    }
    weigh(deformable.mass, before / deformable.mass, (after - before) / deformable.mass);
  }
  for (const NearBody& body : solver_.bodies()) {
    if (const std::optional<Reaction> felt = body.node != kNone ? solver_.reaction_on(body) : std::nullopt) {
      weigh(body.mass, body.own_move().linear / substep,
            (felt->acceleration + felt->constraint_response - body.recentring).linear * substep);
    }
  }
  return greatest;
}

void Substepper::accept(double substep) {
  for (std::uint32_t slot = 0; slot < swept_.size(); ++slot)
    swept_[slot] = merged(swept_[slot], solver_.swept_box(slot));
  for (std::size_t i = 0; i < courses_.size() && solver_.is_finite(); ++i) {
    const NearBody& body = solver_.bodies()[i];
    if (body.node == kNone) continue;
    const std::optional<Reaction> felt = solver_.reaction_on(body);
    courses_[i].take(body, felt, substep);
    if (felt) {
      histories_[body.body] = {felt->acceleration - body.recentring, histories_[body.body].last, substep};
    } else {
      histories_.erase(body.body);
    }
  }
}

// Solves the one that starts at this fraction of the step, and returns its length as a fraction too.
double Substepper::take_substep(const WholeStep& whole, double from) {
  const IslandLayout& layout = solver_.layout();
  const int useful_halvings = most_useful_halvings(layout, whole.step.dt);
  const double slow = kSlowSpeed / metres_in(layout.deformables[0]->scene.unit);
  const double smoothness = whole.step.index == 0 && from == 0 ? 1 : smoothness_of(layout, bodies_, histories_);
  memory_ = std::min(smoothness, std::exchange(pace_.smooth_before, smoothness));
  const double hidden = memory_ * hidden_share(layout) / (kMostHidden * square(whole.tolerance));
  if (hidden > 1 && pace_.halvings < kMostHalvingsWhenSmooth) ++pace_.halvings;
  for (;;) {
    const double share = std::ldexp(1.0, -pace_.halvings), substep = share * whole.step.dt;
    const bool can_halve = pace_.halvings < kMostHalvingsToConverge;
    if (!try_substep(whole, from, from + share)) {
      if (can_halve) {
        ++pace_.halvings;
        continue;
      }
      solver_.salvage();
    }
    const Jolt jolt = useful_halvings > 0 && solver_.is_finite() ? greatest_jolt(substep) : Jolt{};
    const double excess = jolt.change / (kGreatestJolt * whole.tolerance * (jolt.speed + pace_.jolt + slow));
    if (excess > 1 && pace_.halvings < useful_halvings) {
      pace_.halvings = std::min(pace_.halvings + 1 + std::ilogb(excess), useful_halvings);
      continue;
    }
    accept(substep);
    pace_.jolt = (pace_.jolt + jolt.change / 2) / (1 + kJoltFading * substep);
    const bool is_finer_than_needed = (excess < 0.4 || pace_.halvings > useful_halvings) &&
                                      (hidden < 0.2 || pace_.halvings > kMostHalvingsWhenSmooth) &&
                                      solver_.iterations() <= kEasyIterations;
    if (is_finer_than_needed && pace_.halvings > 0 && std::fmod(from + share, 2 * share) == 0) --pace_.halvings;
    return share;
  }
}

void Substepper::commit(double share) {
  solver_.finish(log_);
  for (std::size_t slot = 0; slot < pin_forces_.size(); ++slot)
    pin_forces_[slot] += solver_.layout().deformables[slot]->state.pin_force * share;
}

void Substepper::solve(const WholeStep& whole, std::span<const Obstacle> bodies) {
  const std::vector<Deformable*>& deformables = solver_.layout().deformables;
  const double dt = whole.step.dt;
  bodies_ = bodies;
  courses_.clear();
  histories_.clear();
  for (const Obstacle& body : bodies) {
    courses_.emplace_back(body, dt);
    if (const auto found = whole.histories.find(body.body); found != whole.histories.end()) histories_.insert(*found);
  }
  swept_.assign(deformables.size(), Aabb{});
  pin_forces_.assign(deformables.size(), Vec3{});
  log_ = {};
  pace_ = {};
  for (const Deformable* deformable : deformables) {
    pace_.halvings = std::max(pace_.halvings, deformable->state.pace.halvings);
    pace_.smooth_before = std::min(pace_.smooth_before, deformable->state.pace.smooth_before);
    pace_.jolt = std::max(pace_.jolt, deformable->state.pace.jolt);
  }

  for (double from = 0;;) {
    const double share = take_substep(whole, from);
    from += share;
    last_share_ = share;
    if (from == 1 || !solver_.is_finite()) return;
    for (Deformable* deformable : deformables) deformable->keep();
    commit(share);
    for (Deformable* deformable : deformables) deformable->begin_step();
  }
}

void Substepper::finish(SubsystemLog& log, BodyHistories& histories) {
  commit(last_share_);
  log = std::move(log_);
  for (std::size_t slot = 0; slot < pin_forces_.size(); ++slot) {
    Deformable& deformable = *solver_.layout().deformables[slot];
    deformable.forget();
    deformable.state.pin_force = pin_forces_[slot];
    deformable.state.pace.halvings = pace_.halvings;
    deformable.state.pace.smooth_before = pace_.smooth_before;
    deformable.state.pace.jolt = pace_.jolt;
  }
  for (const BodyCourse& course : courses_) {
    if (const std::optional<Reaction> reaction = course.reaction()) log.reactions.push_back(*reaction);
  }
  histories = std::move(histories_);
}

}  // namespace kiln
