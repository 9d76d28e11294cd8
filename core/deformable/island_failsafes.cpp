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

// Of the deformables, and of the bodies by their pushes, if the substep ended at the present moves.
double IslandSolver::energy_gain() {
  const double dt = paths_.dt;
  double gain = 0;
  for (std::uint32_t slot = 0; slot < layout_.deformables.size(); ++slot) {
    Deformable& deformable = *layout_.deformables[slot];
    const Trial trial = trial_of(slot);
    DeformableState moved = deformable.state;
    for (std::uint32_t node = 0; node < deformable.nodes(); ++node) {
      const Vec3 &move = trial.moves[node], before = deformable.mean_velocity(node, dt, memory_);
      gain += deformable.masses[node] * (length_squared(move / dt) - length_squared(before)) / 2;
      if (node < deformable.points()) {
        gain -= deformable.masses[node] * dot(deformable.scene.gravity, move);
        moved.points[node] = trial.points[node];
      } else {
        Quat& frame = moved.frames[node - deformable.points()];
        frame = from_rotation_vector(move) * frame;
      }
    }
    for (const auto& elastic : deformable.elastics) gain += elastic->begin(moved);
    deformable.begin_step();
    gain -= deformable.stored_energy;
  }
  for (const NearBody& body : bodies_) {
    if (body.node == kNone) continue;
    const Twist assumed = body.assumed * square(dt),
                push = Twist{paths_.moves[body.node], paths_.moves[body.node + 1]} + assumed,
                midway = body.own_move() - assumed + push * 0.5;
    gain +=
        (body.mass * dot(midway.linear, push.linear) + dot(midway.angular, body.inertia() * push.angular)) / square(dt);
  }
  return gain;
}

// The last iterate of a solve that failed may stretch and push with any force, which would make the next one harder
// still. So the moves and the pushes are cut back until they add no energy.
void IslandSolver::salvage() {
  if (!is_finite_) return;
  evaluate(false);
  residual_ = residual();
  constraints_.forget_pushes();
  const std::vector<Vec3> wanted = paths_.moves;
  std::vector<Vec3> idle(wanted.size());
  for (const NearBody& body : bodies_) {
    if (body.node == kNone) continue;
    idle[body.node] = body.assumed.linear * -square(paths_.dt);
    idle[body.node + 1] = body.assumed.angular * -square(paths_.dt);
  }
  for (const double share : {1.0, 0.8, 0.5, 0.25, 0.1, 0.0}) {
    for (std::size_t node = 0; node < wanted.size(); ++node)
      paths_.moves[node] = idle[node] + (wanted[node] - idle[node]) * share;
    place_points();
    find_contacts();
    stop_crossings();
    if (energy_gain() <= 0) return;
    is_cut_back_ = true;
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
  if (is_cut_back_ || residual_ > kAlarmingResidual * tolerance_) {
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
