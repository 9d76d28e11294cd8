#include "core/world/missed_contacts.h"

#include "core/rigid/island/margin_tracker.h"

namespace kiln {
namespace {

// Radians. Contacts say too little about a path that turns further.
constexpr double kMostJudgedTurn = 1;

// At the start of the step, with the velocity that leads to its end.
Placement on_true_path(const AttemptedStep& step, BodyId body) {
  if (step.islands.node_of(body) == kNone) return step.start.placements[body];
  const Pose &from = step.start.bodies[body].motion.pose, &to = step.stepped[body].motion.pose;
  const Twist move{to.position - from.position, to_rotation_vector(to.rotation * conjugate(from.rotation))};
  return place_body(step.model, body, from, move * (1 / step.dt));
}

bool sinks_in(const AttemptedStep& step, PairId id, PairState& scratch, std::vector<Contact>& found) {
  const auto [first, second] = step.start.broad_phase.bodies_of(id);
  const Placement a = on_true_path(step, first), b = on_true_path(step, second);
  const double dt = step.dt;
  if (std::max(a.turn_rate, b.turn_rate) * dt > kMostJudgedTurn) return true;
  PairMemory memory = step.start.pairs[id].memory;
  scratch.set.clear();
  scratch.scale = step.model.scale_of(*a.collider, *b.collider);
  collide_pair(step.model, a, b, dt, 0, memory, scratch, found);
  const auto thickness = [](const Placement& body) { return body.falls ? body.collider->thickness : kInfinity; };
  const double recoverable = kRecoverableDeviation * std::min(thickness(a), thickness(b));
  return std::ranges::any_of(scratch.set.contacts, [&](const Contact& contact) {
    const Vec3 velocity = b.velocity.at(contact.arm_b) - a.velocity.at(contact.arm_a) + contact.drive;
    return contact.gap + dot(contact.normal, velocity + contact.bend * (dt / 2)) * dt < -recoverable;
  });
}

}  // namespace

bool AttemptedStep::missed_contact(BodyId body) const {
  const auto are_one = [](const BodyState& a, const BodyState& b) { return a.cluster && a.cluster == b.cluster; };
  PairState scratch;
  std::vector<Contact> found;
  for (const auto& [other, pair] : start.broad_phase.links_of(body)) {
    if (!near.is_near(pair) && !are_one(start.bodies[body], start.bodies[other])) continue;
    if (start.bodies[other].role == Role::kAwake) {
      if (islands.node_in(islands.island_of(body), other) == kNone) return true;
      if (are_one(stepped[body], stepped[other])) continue;
    }
    if (!start.pairs[pair].jointed && sinks_in(*this, pair, scratch, found)) return true;
  }
  return false;
}

}  // namespace kiln
