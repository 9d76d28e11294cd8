// What IslandSolver does about a step that it could not solve, and the warnings that it gives.
#include "core/base/disjoint_sets.h"
#include "core/deformable/island_solver.h"

namespace kiln {
namespace {

constexpr double kAlarmingResidual = 30;  // times the tolerance: more is worth a warning

bool is_overstretched(const Deformable& deformable, std::span<const Vec3> points) {
  const auto* rope = std::get_if<Rope>(&deformable.description.form);
  if (rope == nullptr || rope->stretch_stiffness < kInfinity) return false;
  return std::ranges::any_of(deformable.segments, [&](const RodSegment& segment) {
    return length(points[segment.from + 1] - points[segment.from]) > 1.01 * segment.length;
  });
}

}  // namespace

// A solve that failed may push with any force. The bodies get no more energy from it than the deformables have to give.
void IslandSolver::bound_pushes() {
  constraints_.forget_pushes();
  double at_hand = 0;
  for (const Deformable* deformable : layout_.deformables)
    at_hand += deformable->kinetic_energy() + deformable->stored_energy;
  const auto push_on = [&](const NearBody& body) {
    return Twist{paths_.moves[body.node], paths_.moves[body.node + 1]} + body.assumed * square(paths_.dt);
  };
  double linear = 0, quadratic = 0;  // the share s of the pushes adds (linear s + quadratic s^2 / 2) / dt^2
  for (const NearBody& body : bodies_) {
    if (body.node == kNone) continue;
    const Twist push = push_on(body), unpushed = body.own_move() - body.assumed * square(paths_.dt);
    const Vec3 turning = body.inertia() * push.angular;
    linear += body.mass * dot(unpushed.linear, push.linear) + dot(unpushed.angular, turning);
    quadratic += body.mass * length_squared(push.linear) + dot(push.angular, turning);
  }
  const double share = (std::sqrt(square(linear) + 2 * quadratic * at_hand * square(paths_.dt)) - linear) / quadratic;
  if (!(share < 1)) return;
  for (const NearBody& body : bodies_) {
    if (body.node == kNone) continue;
    const Twist excess = push_on(body) * (1 - share);
    paths_.moves[body.node] -= excess.linear;
    paths_.moves[body.node + 1] -= excess.angular;
  }
}

// The last resort is impact zones: Provot 1997, "Collision and Self-Collision Handling in Cloth Model Dedicated to
// Design Garments". Points whose paths would cross translate as one, which keeps them as far apart as they were.
void IslandSolver::stop_crossings() {
  DisjointSets zones;
  zones.reset(layout_.nodes());
  const std::vector<Vec3> wanted = paths_.moves;
  for (bool grew = true; grew;) {
    grew = false;
    found_.for_each([&](const PointContact& contact) {
      if (!contact.crosses || contact.body != kNone) return;
      stopped_node_ = std::min(stopped_node_, contact.nodes[0]);
      for (const std::uint32_t node : contact.tested) {
        grew = grew || zones.root_of(node) != zones.root_of(contact.tested[0]);
        zones.join(node, contact.tested[0]);
      }
    });
    if (!grew) return;
    std::vector<Vec3> momenta(layout_.nodes());
    std::vector<double> masses(layout_.nodes());
    for (std::uint32_t node = 0; node < layout_.nodes(); ++node) {
      const double mass = layout_.deformable_at(node).masses[layout_.own(node)];
      momenta[zones.root_of(node)] += wanted[node] * mass;
      masses[zones.root_of(node)] += mass;
    }
    for (std::uint32_t node = 0; node < layout_.nodes(); ++node)
      paths_.moves[node] = momenta[zones.root_of(node)] / masses[zones.root_of(node)];
    place_points();
    find_contacts();
  }
}

void IslandSolver::report(SubsystemLog& log) const {
  const auto warn = [&](const char* kind, std::uint32_t node, const std::string& what, BodyId body = kNone) {
    const std::string& name = layout_.deformable_at(node).description.name;
    log.warnings.push_back({kind, name, "\"" + name + "\" " + what, body});
  };
  log.residual = std::max(log.residual, residual_ / tolerance_);
  if (residual_ > kAlarmingResidual * tolerance_) {
    const auto nodes = std::span(system_.gradient).first(layout_.nodes());
    warn(
        "unconverged",
        std::ranges::max_element(nodes, {}, [](const Vec3& v) { return length_squared(v); }) - nodes.begin(),
        "was not solved to the tolerance; raise the step rate, or look for something that crushes or overstretches it");
  }
  if (stopped_node_ != kNone) {
    warn("tangled", stopped_node_,
         "is so tangled that some of its points were moved as one, to keep them from crossing; raise the step rate");
  }
  for (std::uint32_t slot = 0; slot < layout_.deformables.size(); ++slot) {
    if (is_overstretched(*layout_.deformables[slot], trial_of(slot).points)) {
      warn("overstretched", layout_.firsts[slot],
           "cannot stretch, but is pulled more than 1% longer; make it longer, or give it a \"youngs_modulus\"");
    }
  }
  for (const ContactForces::ActiveContact& contact : contacts_.active()) {
    if (!contact.crosses || contact.body == kNone) continue;
    warn("pinched", contact.nodes[0],
         "could not be kept out of \"" + layout_.deformables[0]->scene.bodies[contact.body].name +
             "\"; leave it more room",
         contact.body);
    break;
  }
}

}  // namespace kiln
