#include "core/deformable/island_solver.h"

#include <numeric>

#include "core/base/parallel.h"
#include "core/deformable/contact/body_contacts.h"
#include "core/deformable/impacts.h"
#include "core/subsystem/steady_part.h"

namespace kiln {
namespace {

// These are chosen, as trades between the time of a hard step and its accuracy.
constexpr int kMostIterations = 60;
constexpr int kPlainIterations = 3;    // after these, the Hessian is regularised and the tolerance loosens
constexpr double kGreatestTurn = 0.7;  // rad in one iteration: the trust region for rotations
// Rad in a substep. What the first iterations leave of the guess has the same sign in every step, and speeds up a spin
// in proportion to it. So they are enough only if their step is under the tolerance times this over the turn.
constexpr double kHarmlessTurn = 0.001;

// Squared: twice the energy that a Newton step expects to lose.
double newton_decrement(std::span<const Vec3> step, std::span<const Vec3> gradient) {
  double sum = 0;
  for (std::size_t node = 0; node < step.size(); ++node) sum -= dot(step[node], gradient[node]);
  return sum;
}

// About how far any of the deformables turns as a whole by these moves: its angular momentum over its polar moment.
double greatest_turn(const IslandLayout& layout, std::span<const Vec3> moves) {
  double greatest = 0;
  for (std::uint32_t slot = 0; slot < layout.deformables.size(); ++slot) {
    const Deformable& deformable = *layout.deformables[slot];
    const Vec3 centre = deformable.centre();
    Vec3 momentum;
    double moment = 0;
    for (std::uint32_t point = 0; point < deformable.points(); ++point) {
      const Vec3 arm = deformable.state.points[point] - centre;
      momentum += cross(arm, moves[layout.firsts[slot] + point]) * deformable.masses[point];
      moment += length_squared(arm) * deformable.masses[point];
    }
    greatest = std::max(greatest, length(momentum) / moment);
  }
  return greatest;
}

// The inertia to add to the Hessian, in units of the real one. It grows while the Newton decrement fails to shrink.
double next_regularisation(double regularisation, double decrement, double last_decrement) {
  return decrement > 0.8 * last_decrement ? std::min(3 * regularisation + 1, 100.0) : regularisation / 2;
}

}  // namespace

IslandSolver::IslandSolver(std::vector<Deformable*> deformables)
    : layout_(std::move(deformables)),
      tree_(layout_),
      self_contacts_(layout_, tree_),
      contacts_(layout_),
      pins_(layout_) {}

void IslandSolver::set_up(const IslandTask& task, std::span<const NearBody> bodies) {
  const double dt = paths_.dt = task.step.dt;
  paths_.start = task.step.start;
  tolerance_ = task.tolerance / task.step.share;
  memory_ = task.step.memory;
  is_first_step_ = task.step.is_first;
  residual_ = 0;
  stopped_node_ = kNone;
  is_cut_back_ = false;
  is_finite_ = true;
  roles_.clear();
  bodies_.assign(bodies.begin(), bodies.end());
  paths_.from.clear();
  paths_.earlier.clear();
  weight_ = unit_error_ = 0;
  std::uint32_t half_block = 0;
  double edge = kInfinity;
  for (const Deformable* deformable : layout_.deformables) {
    // A rope's point shares a block with the frame of the segment that it starts.
    const std::uint32_t halves_each = deformable->segments.empty() ? 1 : 2;
    for (std::uint32_t point = 0; point < deformable->points(); ++point)
      roles_.push_back({false, half_block + halves_each * point});
    for (const RodSegment& segment : deformable->segments) roles_.push_back({true, half_block + 2 * segment.from + 1});
    half_block += (halves_each * deformable->points() + 1) / 2 * 2;
    paths_.from.insert(paths_.from.end(), deformable->state.points.begin(), deformable->state.points.end());
    paths_.from.resize(roles_.size());
    weight_ += deformable->mass * deformable->gravity;
    edge = std::min(edge, deformable->mean_edge);
    unit_error_ +=
        (deformable->mass * square(deformable->gravity) + deformable->state.smoothness.size_sum) * square(dt);
  }
  double farthest = 0;
  for (NearBody& body : bodies_) {
    farthest = std::max(farthest, length(body.to.position - body.from.position));
    if (body.mass == 0) continue;
    body.node = roles_.size();
    roles_.push_back({false, half_block++});
    roles_.push_back({true, half_block++});
  }
  inertia_.begin(layout_, bodies_, task.histories, task.step, task.sleep_damping, paths_.moves);
  constraints_.begin(task.constraints, layout_, bodies_, inertia_.weight(), task.step.share, paths_);
  pins_.begin(task.guide, bodies_, task.step.start, paths_);
  contacts_.begin(bodies_, dt);
  longest_move_ = edge + 2 * farthest;
  if (!is_first_step_) return;
  for (Deformable* deformable : layout_.deformables) find_buried_points(*deformable, bodies_);
}

void IslandSolver::place_points() {
  paths_.to.resize(layout_.nodes());
  for (std::uint32_t node = 0; node < layout_.nodes(); ++node) paths_.to[node] = paths_.from[node] + paths_.moves[node];
  is_finite_ = std::ranges::all_of(paths_.moves, [](const Vec3& move) { return kiln::is_finite(move); });
}

void IslandSolver::find_contacts() {
  if (tree_.follow(paths_)) self_contacts_.search();
  found_.clear();
  self_contacts_.add_contacts(paths_, contacts_.pressed(), found_);
  add_body_contacts(layout_, tree_, paths_, bodies_, found_);
  contacts_.take(found_, paths_.moves);
}

Trial IslandSolver::trial_of(std::uint32_t slot) const {
  const Deformable& deformable = *layout_.deformables[slot];
  const auto own = [first = layout_.firsts[slot]](const std::vector<Vec3>& list, std::size_t count) {
    return list.empty() ? std::span<const Vec3>() : std::span(list).subspan(first, count);
  };
  return {own(paths_.to, deformable.points()), own(paths_.moves, deformable.nodes()), paths_.dt,
          own(paths_.earlier, deformable.nodes())};
}

void IslandSolver::evaluate(bool with_hessian) {
  system_.reset(roles_.size(), with_hessian);
  inertia_.add_terms(paths_.moves, system_);
  for (std::uint32_t slot = 0; slot < layout_.deformables.size(); ++slot) {
    const Deformable& deformable = *layout_.deformables[slot];
    for (const auto& elastic : deformable.elastics)
      elastic->add_terms(deformable.state, trial_of(slot), {system_, layout_.firsts[slot]});
  }
  contacts_.add_terms(paths_.moves, system_);
  pins_.add_terms(paths_, system_);
  constraints_.add_terms(paths_.moves, system_);
}

// The trust region: the fraction of a Newton step in which nothing rotates or moves by much. A wild step would also
// make the search for contacts very slow.
double IslandSolver::trusted_share(std::span<const Vec3> step) const {
  double longest = 0, moved = 0, turned = 0;
  for (std::size_t node = 0; node < step.size(); ++node) {
    double& greatest = roles_[node].turns ? turned : longest;
    greatest = std::max(greatest, length_squared(step[node]));
    if (!roles_[node].turns) moved = std::max(moved, length_squared(paths_.moves[node]));
  }
  for (std::uint32_t slot = 0; slot < layout_.deformables.size(); ++slot) {
    const Deformable& deformable = *layout_.deformables[slot];
    const std::span<const Vec3> own = step.subspan(layout_.firsts[slot]);
    for (const SheetEdge& edge : deformable.edges) {
      const double span = std::max(length_squared(deformable.rest[edge.to] - deformable.rest[edge.from]),
                                   square(deformable.mean_edge / 2));
      turned = std::max(turned, length_squared(own[edge.to] - own[edge.from]) / span);
    }
  }
  return std::min(
      {1.0, (longest_move_ + 2 * std::sqrt(moved)) / std::sqrt(longest), kGreatestTurn / std::sqrt(turned)});
}

// Returns the share of the step that it took.
double IslandSolver::advance(std::span<const Vec3> step) {
  const double share = trusted_share(step);
  paths_.earlier = paths_.moves;
  for (std::size_t node = 0; node < step.size(); ++node) {
    Vec3& move = paths_.moves[node];
    move = roles_[node].turns
               ? to_rotation_vector(from_rotation_vector(step[node] * share) * from_rotation_vector(move))
               : move + step[node] * share;
  }
  place_points();
  return share;
}

bool IslandSolver::stiffen() {
  bool any = false;
  for (std::uint32_t slot = 0; slot < layout_.deformables.size(); ++slot) {
    Deformable& deformable = *layout_.deformables[slot];
    for (const auto& elastic : deformable.elastics) any = elastic->stiffen(deformable.state, trial_of(slot)) || any;
  }
  return any;
}

// The gradient's norm in the inverse of the block diagonal. The linear solve has removed the smooth error, so that
// local estimate is enough.
double IslandSolver::residual() const {
  std::vector<double> sums(chunk_count(roles_.size(), kNodesInATask));
  parallel_chunks(roles_.size(), kNodesInATask, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    double sum = 0;
    system_.for_whole_diagonal(begin, end, [&](std::size_t node, const Mat3& own) {
      const Vec3& gradient = system_.gradient[node];
      sum += std::abs(dot(gradient, inverse(plus_diagonal(own, 1e-9 * (own.x.x + own.y.y + own.z.z))) * gradient));
    });
    sums[chunk] = sum;
  });
  return std::sqrt(std::accumulate(sums.begin(), sums.end(), 0.0) / unit_error_);
}

// After an iteration that took this `share` of its Newton step. It also brings the contacts and the loads up to date.
bool IslandSolver::has_converged(double tolerance, double share, bool has_large_step) {
  const double past_bounds = constraints_.update_loads(paths_.moves, weight_);
  const double friction_change = contacts_.update_loads(paths_.moves, weight_, share == 1);
  find_contacts();
  const bool loads_settled = friction_change < tolerance / 2 && past_bounds < tolerance / 2;
  if (!loads_settled || !contacts_.are_safe(paths_.moves) || has_large_step) return false;
  evaluate(false);
  residual_ = residual();
  return residual_ < tolerance && !stiffen();
}

bool IslandSolver::solve(const IslandTask& task, std::span<const NearBody> bodies) {
  bool has_rope = false, is_stiff = false;
  for (const Deformable* deformable : layout_.deformables) {
    has_rope = has_rope || deformable->kind == DeformableKind::kRope;
    is_stiff = is_stiff || deformable->kind != DeformableKind::kCloth;
  }
  set_up(task, bodies);
  place_points();
  if (!is_finite_) return false;
  find_contacts();

  const double allowed = square(task.tolerance / 2) * unit_error_;
  double regularisation = 0, last_decrement = kInfinity;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    iterations_ = iteration + 1;
    evaluate(true);
    if (regularisation > 0) inertia_.regularise(layout_, regularisation, system_);
    const std::vector<Vec3>& step =
        newton_.solve(system_, roles_, std::span(paths_.moves).first(layout_.nodes()), has_rope, allowed);
    const double decrement = newton_decrement(step, system_.gradient);
    if (iteration >= kPlainIterations) regularisation = next_regularisation(regularisation, decrement, last_decrement);
    last_decrement = decrement;

    const double share = advance(step);
    if (!is_finite_) return false;

    // The local residual misses the smooth error of what is stiff or spins. Only a small step shows that it is solved.
    const double tolerance = task.tolerance * (1 + 0.5 * std::max(iteration + 1 - kPlainIterations, 0));
    double strictness = is_stiff ? 1 : 0;
    if (iteration < kPlainIterations)
      strictness = std::max(strictness, greatest_turn(layout_, paths_.moves) / kHarmlessTurn);
    if (has_converged(tolerance, share, square(strictness) * decrement > square(tolerance) * unit_error_)) return true;
  }
  return false;
}

Aabb IslandSolver::swept_box(std::uint32_t slot) const {
  Aabb box = layout_.deformables[slot]->bounds;
  if (!is_finite_) return box;
  for (const Vec3& point : trial_of(slot).points) box = merged(box, point);
  return box;
}

bool IslandSolver::touches(const NearBody& body) const {
  const auto bears = [&](const ContactForces::ActiveContact& contact) {
    return contact.body == body.body && contact.load > 0;
  };
  return pins_.holds(body) || std::ranges::any_of(contacts_.active(), bears);
}

void IslandSolver::commit(std::uint32_t slot) {
  Deformable& deformable = *layout_.deformables[slot];
  DeformableState& state = deformable.state;
  const Trial trial = trial_of(slot);
  for (const auto& elastic : deformable.elastics) elastic->finish(state, trial);
  state.smoothness = {};
  Vec3 force;
  state.pin_force = pins_.forces()[slot];
  for (std::uint32_t node = 0; node < deformable.nodes(); ++node) {
    const Vec3 mean = trial.moves[node] / trial.dt;
    const Vec3 acceleration =
        (mean - deformable.mean_velocity(node, trial.dt, memory_)) * ((is_first_step_ ? 2 : 1) / trial.dt);
    const Vec3 before =
        is_first_step_ ? (node < deformable.points() ? deformable.scene.gravity : Vec3{}) : state.accelerations[node];
    state.velocities[node] = mean + steady_part(acceleration, before) * (trial.dt / 2);
    state.mean_velocities[node] = mean;
    state.accelerations[node] = acceleration;
    if (node < deformable.points()) {
      state.points[node] = trial.points[node];
      force += acceleration * deformable.masses[node];
      state.smoothness.add(deformable.masses[node], acceleration, before);
    } else {
      Quat& frame = state.frames[node - deformable.points()];
      frame = normalized(from_rotation_vector(trial.moves[node]) * frame);
    }
  }
  const double weight = length(deformable.scene.gravity) * deformable.mass;
  state.pace.falling = force * ((length(force) > weight ? weight / length(force) : 1) / deformable.mass);
  state.pace.last_substep = trial.dt;
}

void IslandSolver::finish(SubsystemLog& log) {
  if (!is_finite_) {
    log.not_finite = layout_.deformables[0]->description.name;
    return;
  }
  report(log);
  note_impacts(layout_, contacts_.active(), paths_, memory_, log.events);
  contacts_.finish(paths_.moves);
  for (std::uint32_t slot = 0; slot < layout_.deformables.size(); ++slot) commit(slot);
}

std::optional<Reaction> IslandSolver::reaction_on(const NearBody& body) const {
  const Twist whole =
      body.assumed + Twist{paths_.moves[body.node], paths_.moves[body.node + 1]} * (1 / square(paths_.dt));
  const Twist constraint_response = constraints_.constraint_response(body);
  if (touches(body)) return Reaction{body.body, whole - constraint_response, constraint_response};
  if (constraint_response != Twist{}) return Reaction{body.body, {}, whole};
  return std::nullopt;
}

}  // namespace kiln
