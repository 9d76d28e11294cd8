#include "core/deformable/constraint_terms.h"

#include <set>
#include <utility>

namespace kiln {
namespace {

// Chosen as trades between the size of the system and how faithfully bodies are held. A deformable can move a body if
// it has this fraction of its mass, or has accelerated it by this fraction of gravity.
constexpr double kMovingShare = 0.25;
constexpr std::size_t kMostGatheredBodies = 64;  // those beyond are taken to be fixed
constexpr double kConstraintStiffness = 30;      // times the mass of the island over dt^2

bool can_push(const Deformable& deformable, const Obstacle& body, const BodyHistories& histories) {
  const auto history = histories.find(body.body);
  const auto bears_it = [&](const Pin& pin) {  // what is pinned to bones is worn, and seldom bears them
    return pin.body == body.body && !std::holds_alternative<BoneGoals>(pin.goals);
  };
  return deformable.mass > kMovingShare * body.mass || std::ranges::any_of(deformable.description.pins, bears_it) ||
         (history != histories.end() && length(history->second.last.linear) > kMovingShare * deformable.gravity);
}

}  // namespace

std::vector<BodyConstraint> gather_constraints(const Deformable& deformable, const SubsystemStep& step,
                                               const BodyHistories& histories, std::vector<Obstacle>& bodies) {
  std::vector<BodyId> queue;
  std::set<BodyId> met{kNone};
  for (const Obstacle& body : bodies) {
    if (body.mass > 0 && can_push(deformable, body, histories) && met.insert(body.body).second)
      queue.push_back(body.body);
  }
  const std::size_t most = queue.size() + kMostGatheredBodies;
  std::vector<BodyConstraint> constraints;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const BodyConstraint& constraint : step.constraints_on(queue[next])) {
      constraints.push_back(constraint);
      const BodyId other = constraint.a == queue[next] ? constraint.b : constraint.a;
      if (queue.size() == most || !met.insert(other).second) continue;
      if (const std::optional<Obstacle> body = step.obstacle(other); body && body->mass > 0) {
        queue.push_back(other);
        bodies.push_back(*body);
      }
    }
  }
  return constraints;
}

double ConstraintTerms::Row::wanted_change(std::span<const Vec3> moves) const {
  double opening = gap;
  for (const int end : {0, 1}) {
    const Twist& on = end == 0 ? on_a : on_b;
    if (nodes[end] != kNone) opening += dot(on.linear, moves[nodes[end]]) + dot(on.angular, moves[nodes[end] + 1]);
  }
  return -stiffness * opening;
}

void ConstraintTerms::begin(std::span<const BodyConstraint> constraints, const IslandLayout& layout,
                            std::span<const NearBody> bodies, double weight, Paths& paths) {
  rows_.clear();
  weight_ = weight;
  pushes_.assign(constraints.empty() ? 0 : paths.moves.size(), Twist{});
  double mass = 0;
  for (const Deformable* deformable : layout.deformables) mass += deformable->mass;
  for (const NearBody& body : bodies) mass += body.mass;
  for (const BodyConstraint& constraint : constraints) {
    Row& row = rows_.emplace_back(Row{constraint, {kNone, kNone}});
    double lever = 0;
    for (const int end : {0, 1}) {
      const BodyId id = end == 0 ? row.a : row.b;
      const auto body = std::ranges::lower_bound(bodies, id, {}, &NearBody::body);
      if (body == bodies.end() || body->body != id || body->node == kNone) continue;
      row.nodes[end] = body->node;
      lever = std::max(lever, body->collider->radius);
      paths.moves[body->node] = paths.moves[body->node + 1] = {};
    }
    row.stiffness = kConstraintStiffness * mass / square(paths.dt) * (row.on_b.linear == Vec3{} ? square(lever) : 1);
    row.at_bound = row.gap > 0 || (row.least != 0 && std::abs(row.load) >= 0.999 * row.most);
  }
  find_geometric_stiffness();
}

void ConstraintTerms::find_geometric_stiffness() {
  geometric_stiffness_.assign(pushes_.size(), 0);
  for (const Row& row : rows_) {
    if (row.nodes[0] != kNone)
      geometric_stiffness_[row.nodes[0] + 1] += (row.load + row.change) * dot(row.on_a.linear, row.arm_a);
    if (row.nodes[1] != kNone)
      geometric_stiffness_[row.nodes[1] + 1] += (row.load + row.change) * dot(row.on_b.linear, row.arm_b);
  }
}

void ConstraintTerms::add_terms(std::span<const Vec3> moves, NodeSystem& system) const {
  for (std::uint32_t node = 0; node < geometric_stiffness_.size(); ++node) {
    if (geometric_stiffness_[node] <= 0) continue;
    system.gradient[node] += moves[node] * (weight_ * geometric_stiffness_[node]);
    if (system.wants_hessian) system.add(node, node, kIdentity * (weight_ * geometric_stiffness_[node]));
  }
  for (const Row& row : rows_) {
    const double change = weight_ * (row.at_bound ? row.change : row.wanted_change(moves));
    InlineVector<std::pair<std::uint32_t, Vec3>, 4> parts;
    for (const int end : {0, 1}) {
      const Twist& on = end == 0 ? row.on_a : row.on_b;
      if (row.nodes[end] != kNone) {
        parts.push_back({row.nodes[end], on.linear});
        parts.push_back({row.nodes[end] + 1, on.angular});
      }
    }
    for (std::size_t i = 0; i < parts.size(); ++i) {
      system.gradient[parts[i].first] -= parts[i].second * change;
      for (std::size_t j = 0; j <= i && system.wants_hessian && !row.at_bound; ++j)
        system.add(parts[i].first, parts[j].first, outer(parts[i].second * (weight_ * row.stiffness), parts[j].second));
    }
  }
}

// Friction that has begun to slide stays so for the step, and only shrinks with its load. A gap that has closed stays
// closed. So the active set cannot cycle, and the bodies' next step mends the error that this leaves.
double ConstraintTerms::update_loads(std::span<const Vec3> moves) {
  std::ranges::fill(pushes_, Twist{});
  for (std::uint32_t node = 0; node < geometric_stiffness_.size(); ++node) {
    if (geometric_stiffness_[node] > 0) pushes_[node - 1].angular = moves[node] * -geometric_stiffness_[node];
  }
  double excess = 0, pressing = 0;
  for (Row& row : rows_) {
    const double wanted = row.wanted_change(moves), assumed = row.at_bound ? row.change : wanted;
    if (row.nodes[0] != kNone) pushes_[row.nodes[0]] = pushes_[row.nodes[0]] + row.on_a * assumed;
    if (row.nodes[1] != kNone) pushes_[row.nodes[1]] = pushes_[row.nodes[1]] + row.on_b * assumed;
    row.change = assumed;
    if (row.friction > 0) {
      row.most = row.friction * pressing;
      row.least = -row.most;
    }
    if (row.is_decided && row.friction > 0) {
      row.change = std::clamp(assumed, row.least - row.load, row.most - row.load);
    } else if (!row.is_decided) {
      row.change = std::clamp(wanted, row.least - row.load, row.most - row.load);
      const bool was_at_bound = std::exchange(row.at_bound, row.change != wanted);
      row.is_decided = row.friction > 0 ? row.at_bound : was_at_bound && !row.at_bound;
    }
    excess += std::abs(row.change - assumed);
    if (row.friction == 0) pressing = std::max(row.load + row.change, 0.0);
  }
  find_geometric_stiffness();
  return excess;
}

Twist ConstraintTerms::constraint_response(const NearBody& body) const {
  if (pushes_.empty() || pushes_[body.node] == Twist{}) return {};
  return {pushes_[body.node].linear / body.mass, inverse(body.inertia()) * pushes_[body.node].angular};
}

}  // namespace kiln
