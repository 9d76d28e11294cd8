#include "core/deformable/constraint_terms.h"

#include <set>
#include <utility>

namespace kiln {
namespace {

// Chosen as trades between the size of the system and how faithfully bodies are held. A deformable can move a body if
// it has this fraction of its mass, or has accelerated it by this fraction of gravity.
constexpr double kMovingShare = 0.25;
// Once it has gathered this many bodies, and they have this many times its mass, those beyond are taken to be fixed.
constexpr std::size_t kMostGatheredBodies = 64;
constexpr double kMostGatheredMass = 30;
// Times a mass over dt^2: for a joint that of the island, and for a contact that of what may bear on one body.
constexpr double kJointStiffness = 30, kContactStiffness = 10;
constexpr double kFirstSlack = 0.06;  // of the greatest change of load; see linearise
constexpr double kSlop = 0.01;        // of a body's radius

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
  double mass = 0;
  std::vector<BodyConstraint> constraints;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const BodyConstraint& constraint : step.constraints_on(queue[next])) {
      constraints.push_back(constraint);
      const BodyId other = constraint.a == queue[next] ? constraint.b : constraint.a;
      if ((queue.size() >= most && mass > kMostGatheredMass * deformable.mass) || !met.insert(other).second) continue;
      if (const std::optional<Obstacle> body = step.obstacle(other); body && body->mass > 0) {
        queue.push_back(other);
        mass += body->mass;
        bodies.push_back(*body);
      }
    }
  }
  return constraints;
}

double ConstraintTerms::Row::opening(std::span<const Vec3> moves) const {
  double opening = gap;
  for (const int end : {0, 1}) {
    const Twist& on = end == 0 ? on_a : on_b;
    if (nodes[end] != kNone) opening += dot(on.linear, moves[nodes[end]]) + dot(on.angular, moves[nodes[end] + 1]);
  }
  return opening;
}

void ConstraintTerms::begin(std::span<const BodyConstraint> constraints, const IslandLayout& layout,
                            std::span<const NearBody> bodies, double weight, double share, Paths& paths) {
  rows_.clear();
  weight_ = weight;
  pushes_.assign(constraints.empty() ? 0 : paths.moves.size(), Twist{});
  double mass = 0;
  for (const Deformable* deformable : layout.deformables) mass += deformable->mass;
  double heaviest = 0, bodies_mass = 0;
  for (const NearBody& body : bodies) {
    bodies_mass += body.mass;
    heaviest = std::max(heaviest, body.mass);
  }
  solves_ = 0;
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
    row.slop = kSlop * lever * square(share);  // so that it stands for the same force in any substep
    row.stiffness =
        (row.joint == kNone ? kContactStiffness * (mass + heaviest) : kJointStiffness * (mass + bodies_mass)) /
        square(paths.dt) * (row.on_b.linear == Vec3{} ? square(lever) : 1);
  }
  linearise(paths.moves);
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
    const double change = weight_ * row.change_at(moves);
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
      for (std::size_t j = 0; j <= i && system.wants_hessian && row.slope > 0; ++j)
        system.add(parts[i].first, parts[j].first, outer(parts[i].second * (weight_ * row.slope), parts[j].second));
    }
  }
}

// Friction that slides takes the secant stiffness of its present force, as in ContactForces.
//
// The active set of a pile would take dozens of solves to settle. So each solve doubles the error that a row may have
// and still keep its linear law. The bodies' next step mends what that leaves.
void ConstraintTerms::linearise(std::span<const Vec3> moves) {
  double greatest = 0;
  for (const Row& row : rows_) greatest = std::max(greatest, std::abs(row.change));
  const double slack = solves_ > 1 ? std::ldexp(kFirstSlack, solves_ - 2) : 0;
  for (std::size_t r = 0; r < rows_.size(); ++r) {
    Row& row = rows_[r];
    const double opening = row.opening(moves), wanted = row.load - row.stiffness * opening;
    if (row.friction == 0) {
      const double bounded = std::clamp(wanted, row.least, row.most);
      const bool is_bounded =
          bounded != wanted || (solves_ == 0 && row.least != 0 && std::abs(wanted) >= 0.999 * row.most);
      const double error = std::abs(bounded - row.load - row.change);
      if (error < slack * (row.slope > 0 ? greatest : std::max(greatest, row.stiffness * row.slop))) continue;
      row.slope = is_bounded ? 0 : row.stiffness;
      row.base = is_bounded ? bounded - row.load : 0;
      continue;
    }
    const Row& normal = rows_[r - 1];
    Row& across = rows_[++r];
    const double bound = row.friction * std::max(normal.load + normal.change_at(moves), 0.0);
    const double wanted_across = across.load - across.stiffness * across.opening(moves);
    const double pull = std::sqrt(square(wanted) + square(wanted_across));
    const double share = pull > bound ? bound / pull : normal.slope > 0 ? 1 : 0;
    const double error = std::abs(share * wanted - row.load - row.change) +
                         std::abs(share * wanted_across - across.load - across.change);
    if (error < slack * greatest) continue;
    for (Row* each : {&row, &across}) {
      each->slope = share * each->stiffness;
      each->base = (share - 1) * each->load;
    }
  }
  ++solves_;
}

double ConstraintTerms::update_loads(std::span<const Vec3> moves, double weight) {
  std::ranges::fill(pushes_, Twist{});
  for (std::uint32_t node = 0; node < geometric_stiffness_.size(); ++node) {
    if (geometric_stiffness_[node] > 0) pushes_[node - 1].angular = moves[node] * -geometric_stiffness_[node];
  }
  for (Row& row : rows_) {
    row.change = row.change_at(moves);
    if (row.nodes[0] != kNone) pushes_[row.nodes[0]] = pushes_[row.nodes[0]] + row.on_a * row.change;
    if (row.nodes[1] != kNone) pushes_[row.nodes[1]] = pushes_[row.nodes[1]] + row.on_b * row.change;
    weight += std::abs(row.change);
  }
  linearise(moves);
  double excess = 0;
  for (const Row& row : rows_) excess += std::abs(row.change_at(moves) - row.change);
  find_geometric_stiffness();
  return excess / weight;
}

Twist ConstraintTerms::constraint_response(const NearBody& body) const {
  if (pushes_.empty() || pushes_[body.node] == Twist{}) return {};
  return {pushes_[body.node].linear / body.mass, inverse(body.inertia()) * pushes_[body.node].angular};
}

}  // namespace kiln
