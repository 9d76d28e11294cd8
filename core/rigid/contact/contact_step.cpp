#include "core/rigid/contact/contact_step.h"

#include <atomic>
#include <utility>

#include "core/base/cpu_clones.h"
#include "core/rigid/contact/contact_forces.h"
#include "core/rigid/flight/ballistic.h"
#include "core/rigid/glue/cluster_motion.h"
#include "core/rigid/glue/forced_breaks.h"
#include "core/rigid/glue/glue_loads.h"
#include "core/rigid/island/joint_loads.h"
#include "core/rigid/island/joint_targets.h"

namespace kiln {
namespace {

// Radians of a spring's swing in a step. A substep may take half a radian, so this is 64 substeps, which is chosen as
// the most that are worth taking. A stiffer spring is integrated implicitly.
constexpr double kTooStiff = 32;

// Above this a contact slides, and has the lesser, dynamic friction.
double slipping_speed(const RigidModel& model) { return 0.01 * model.gravity_speed(); }

double friction_of(const IslandPair& pair, const Contact& contact) {
  return contact.sliding ? pair.state->surface.friction : pair.state->surface.static_friction;
}

KILN_HOT Twist gravity_and_gyroscopic(const RigidModel& model, BodyId body, const Motion& motion) {
  const Vec3& coupling = model.bodies[body].coupling;
  if (coupling == Vec3{}) return {model.scene.gravity, {}};
  const Vec3 spin = unrotate(motion.pose.rotation, motion.velocity.angular);
  return {model.scene.gravity, rotate(motion.pose.rotation, gyroscopic_acceleration(coupling, spin))};
}

void give_share_of_kick(Island& island, ContactProblem& problem, std::span<const Twist> kicks, double share) {
  problem.keep_share(share);
  add_reactions(island, problem);
  bear_loads(island, problem, 0);
  for (std::size_t n = 0; n < island.size(); ++n)
    island.bodies[n].motion.velocity = island.bodies[n].motion.velocity + kicks[n] * share;
  for (const IslandPair& pair : island.pairs) {
    for (Contact& contact : pair.contacts()) contact.force *= 1 - share;
  }
  for (Vec3& force : island.joint_forces) force *= 1 - share;
  hold_pieces_together(island);
}

}  // namespace

std::span<const Twist> ContactStepper::true_velocities(Island& island, ContactProblem& problem, bool to_be_kept) {
  free_.resize(island.size());
  for (std::size_t n = 0; n < island.size(); ++n) free_[n] = island.bodies[n].motion.velocity;
  const bool loaded = std::ranges::any_of(island.pairs, &IslandPair::loaded);
  if (!loaded && (island.joints.empty() || island.lag == 0)) return free_;
  for (std::size_t n = 0; n < island.loads.size(); ++n) free_[n] = free_[n] + island.loads[n] * island.lag;
  make_joint_rows(island, island.time - island.model->instant(), Side::kBefore);
  island.place_kinematic_bodies(island.time - island.model->instant(), Side::kBefore);
  problem.choose_all(island, std::max(island.lag, 1e-300));
  problem.build(island, [&](const IslandPair& pair, const Contact& contact) {
    if (!contact.is_loaded() || !is_touching(pair, contact)) return ContactTarget::ignore(contact);
    return ContactTarget{imposed_velocity(pair, contact), friction_of(pair, contact), contact.force * island.lag};
  });
  problem.build_joints(
      island, [&](const IslandJoint& joint, std::uint32_t block) { return catch_up_target(island, joint, block); });
  SolverMemory memory = island.solver;
  problem.solve(island, free_, {island.model->gravity_speed()}, memory);
  problem.for_changes([&](std::uint32_t node, const Twist& change) { free_[node] = free_[node] + change; });
  if (to_be_kept) add_reactions(island, problem);
  island.place_kinematic_bodies(island.time + island.model->instant(), Side::kAfter);
  return free_;
}

void ContactStepper::copy_motions(const Island& island) {
  motions_.resize(island.size());
  for (std::size_t n = 0; n < island.size(); ++n) motions_[n] = island.bodies[n].motion;
}

// As if no body were glued.
void ContactStepper::find_loose_accelerations(const Island& island, std::vector<Twist>& out) {
  const RigidModel& model = *island.model;
  out.resize(island.size());
  if (island.feels_only_gravity(island.end)) {
    for (std::size_t n = 0; n < island.size(); ++n)
      out[n] = gravity_and_gyroscopic(model, island.ids[n], island.bodies[n].motion);
  } else {
    copy_motions(island);
    model.free_motion.accelerations({island.ids, motions_}, island.time, out);
  }
}

std::span<const Twist> ContactStepper::free_accelerations(const Island& island) {
  find_loose_accelerations(island, free_);
  for (const IslandCluster& cluster : island.clusters)
    make_accelerations_rigid(island, cluster, island.end - island.time, free_);
  const auto support = [&](const auto& link) {
    for (const std::uint32_t node : {link.node_a, link.node_b}) {
      if (node != kNone) free_[node] = {};
    }
  };
  for (const IslandPair& pair : island.pairs) {
    if (pair.loaded) support(pair);
  }
  for (const IslandJoint& joint : island.joints) {
    if (!joint.state.broken) support(joint);
  }
  for (const IslandCluster& cluster : island.clusters) {
    if (std::ranges::none_of(cluster.nodes, [&](std::uint32_t node) { return free_[node] == Twist{}; })) continue;
    for (const std::uint32_t node : cluster.nodes) free_[node] = {};
  }
  return free_;
}

// How fast the stiffest spring or drag acts, in 1/s; 0 unless RK45 has to follow it.
double ContactStepper::spring_rate(const Island& island) {
  const RigidModel& model = *island.model;
  if (model.scene.solver.integrator != Integrator::kRk45 || island.feels_only_gravity(island.end)) return 0;
  copy_motions(island);
  compliances_.clear();
  model.free_motion.compliances({island.ids, motions_}, island.time, compliances_);
  double fastest = 0;
  for (const Compliance& soft : compliances_) {
    const double mobility = island.mobility(island.node_of(soft.a), soft.linear, soft.angular_a) +
                            island.mobility(island.node_of(soft.b), soft.linear, soft.angular_b);
    fastest = std::max({fastest, std::sqrt(std::max(0.0, soft.stiffness) * mobility), 2 * soft.damping * mobility});
  }
  return fastest;
}

double ContactStepper::spring_substep_limit(const Island& island) {
  const double rate = spring_rate(island);
  return rate > 0 && rate * island.model->step <= kTooStiff ? 0.5 / rate : kInfinity;
}

// Takes the island's bodies, with the kicks, through free motion into motions_.
void ContactStepper::fly(Island& island, double dt, std::span<const Twist> shifts) {
  const FreeMotion& free_motion = island.model->free_motion;
  const bool sprung = !island.model->scene.springs.empty() && std::ranges::any_of(island.ids, [&](BodyId body) {
    return !free_motion.sprung_to(body).empty();
  });
  const std::size_t chunk = sprung ? island.size() : kIslandChunk;
  motions_.resize(island.size());
  inaccurate_.resize(chunk_count(island.size(), chunk));
  composites_.resize(island.cluster_of.size());
  parallel_chunks(island.size(), chunk, [&](std::size_t index, std::size_t first, std::size_t last) {
    for (std::size_t n = first; n < last; ++n)
      motions_[n] = {island.bodies[n].motion.pose, island.bodies[n].motion.velocity + kicks_[n]};
    const std::size_t count = last - first;
    BodySet bodies{island.ids.subspan(first, count), std::span(motions_).subspan(first, count),
                   std::span(island.implicit_retries).subspan(first, count)};
    if (!composites_.empty()) {
      gather_from_pieces(island, first, last, motions_, composites_);
      bodies.composites = std::span(composites_).subspan(first, count);
    }
    inaccurate_[index] = free_motion.advance(bodies, island.time, dt, too_stiff_);
    for (std::size_t n = first; n < last; ++n) {
      if (shifts[n] != Twist{} && island.cluster_at(n) == nullptr) displace(motions_[n].pose, shifts[n]);
    }
  });
  for (const IslandCluster& cluster : island.clusters) spread_to_pieces(island, cluster, dt, shifts, motions_);
  for (const BodyId body : inaccurate_) island.log.inaccurate = std::min(island.log.inaccurate, body);
}

void ContactStepper::build(Island& island, ContactProblem& problem, double dt, double span) {
  island.place_kinematic_bodies(island.time + dt / 2, Side::kAfter);
  make_joint_rows(island, island.time + dt / 2, Side::kAfter);
  if (island.model->scene.solver.integrator == Integrator::kBackwardEuler) {
    turn_joint_rows(island, dt);
    turned_.turn(island, dt);
  }
  problem.choose_all(island, span);
  problem.build_joints(island, [&](const IslandJoint& joint, std::uint32_t block) {
    return step_target(island, joint, block, dt, span);
  });
  problem.build(island, [&](const IslandPair& pair, Contact& contact) {
    if (contact.awaited) return ContactTarget::ignore(contact);
    const Vec3 imposed = imposed_velocity(pair, contact);
    if (!contact.is_loaded() && pair.two_frictions) {
      const Vec3 u = expected_velocity(island, pair, contact);
      contact.sliding = length(reject(u, contact.normal)) > slipping_speed(*island.model);
    }
    // An overlap is only kept from growing. Pushing it out here would leave the push behind as velocity.
    const double room = contact.gap > pair.state->scale.dead_band ? contact.gap / dt : 0;
    return ContactTarget{imposed + contact.bend * (dt / 2) + contact.normal * room, friction_of(pair, contact),
                         contact.force * span};
  });
  turned_.restore(island);
}

// Solves from the mean velocities in free_. A contact that breaks away slides for all of this step.
SolveResult ContactStepper::solve(Island& island, ContactProblem& problem, double dt) {
  const RigidModel& model = *island.model;
  SolveResult result;
  loaded_.assign(free_.begin(), free_.begin() + std::ssize(given_));
  for (std::size_t n = 0; n < given_.size(); ++n) loaded_[n] = loaded_[n] + given_[n];
  // Depenetration takes out an error of a few overlap limits.
  const ContactProblem::Scales scales{.speed = model.gravity_speed(),
                                      .intolerable = 2 * rubble_overlap_limit(island) / dt};
  for (int round = 0; round < 2; ++round) {
    result = problem.solve(island, given_.empty() ? free_ : loaded_, scales, island.solver);
    island.log.count(result);
    if (!island.has_static_friction) break;
    std::atomic<bool> broke_away = false;
    // The better the solve, the slower the slip that can be told from its error.
    const double error = std::max(result.residual.value, model.accuracy.tolerance) * model.gravity_speed();
    const double slipping = std::min(slipping_speed(model), 100 * error);
    problem.for_groups(island, [&](const IslandPair& pair, const Group& group) {
      for (std::uint32_t k = 0; k < group.contact_count() && pair.two_frictions; ++k) {
        Contact& contact = pair.contacts()[k];
        const bool slides = problem.slip_speed(group, group.first + k) > slipping;
        if (slides && !contact.sliding && problem.impulse_of(group.first + k) != Vec3{}) broke_away = true;
        contact.sliding = slides;
        if (slides) problem.set_friction(group.first + k, pair.state->surface.friction);
      }
    });
    if (!broke_away || !result.has_converged) break;
  }
  problem.for_changes([&](std::uint32_t node, const Twist& change) { kicks_[node] = change; });
  for (std::size_t n = 0; n < given_.size(); ++n) kicks_[n] = kicks_[n] + given_[n];
  return result;
}

// Under gravity alone, a kick adds to the mean velocity as it is.
SolveResult ContactStepper::kick_falling(Island& island, ContactProblem& problem, double dt,
                                         std::span<const Twist> shifts) {
  const RigidModel& model = *island.model;
  if (!island.clusters.empty()) rigid_ = loose_;
  for (const IslandCluster& cluster : island.clusters) make_accelerations_rigid(island, cluster, dt, rigid_);
  parallel_for(island.size(), 4 * kIslandChunk, [&](std::size_t n) {
    const Motion& motion = island.bodies[n].motion;
    const Twist acceleration =
        island.clusters.empty() ? gravity_and_gyroscopic(model, island.ids[n], motion) : rigid_[n];
    free_[n] = motion.velocity + acceleration * (model.lead * dt) + shifts[n] * (1 / dt);
  });
  const SolveResult result = problem.block_count() > 0 ? solve(island, problem, dt) : SolveResult{};
  parallel_for(island.size(), kCheapLoopChunk, [&](std::size_t n) { means_[n] = free_[n] + kicks_[n]; });
  fly(island, dt, shifts);
  return result;
}

// Springs and drag answer a kick, so it is found by shooting: fly, see where that leads, and solve for the rest.
SolveResult ContactStepper::kick_driven(Island& island, ContactProblem& problem, double dt, double span,
                                        std::span<const Twist> shifts) {
  const RigidModel& model = *island.model;
  const bool touching = problem.block_count() > 0;
  for (std::size_t n = 0; touching && n < island.size(); ++n) kicks_[n] = island.bodies[n].support * span;
  for (const IslandCluster& cluster : island.clusters) make_changes_rigid(island, cluster, kicks_);
  SolveResult result;
  for (int round = 0;; ++round) {
    fly(island, dt, shifts);
    double miss = 0;
    for (std::uint32_t n = 0; n < island.size(); ++n) {
      const Motion &from = island.bodies[n].motion, &to = motions_[n];
      // Over a very short time the difference of two poses is mostly rounding.
      means_[n] = dt < 1e-3 * model.step ? (from.velocity + kicks_[n]) * (1 - model.lead) + to.velocity * model.lead
                                         : Twist{to.pose.position - from.pose.position,
                                                 to_rotation_vector(to.pose.rotation * conjugate(from.pose.rotation))} *
                                               (1 / dt);
      // A whole number of turns is lost in the poses, but not in the velocities.
      if (length(to.velocity.angular) * dt > 1)
        means_[n].angular = (from.velocity.angular + kicks_[n].angular + to.velocity.angular) * 0.5;
      if (round > 0)
        miss = std::max(miss, surface_speed(model, island.ids[n], means_[n] - free_[n] - problem.whole_change_of(n)));
      free_[n] = means_[n] - kicks_[n];
    }
    const double allowed = std::max(model.accuracy.tolerance / 10, result.residual.value) * model.gravity_speed();
    if (!touching || (round > 0 && miss <= allowed) || round == 8) return result;
    if (too_stiff_ || model.scene.solver.integrator == Integrator::kBackwardEuler) {
      compliances_.clear();
      model.free_motion.compliances({island.ids, motions_}, island.time + dt, compliances_);
      problem.set_soft_rows(island, compliances_, means_, dt);
    }
    result = solve(island, problem, dt);
  }
}

SolveResult ContactStepper::kick(Island& island, ContactProblem& problem, double dt, double span,
                                 std::span<const Twist> shifts) {
  kicks_ = given_;
  kicks_.resize(island.size());
  build(island, problem, dt, span);
  too_stiff_ = problem.block_count() > 0 && spring_rate(island) * island.model->step > kTooStiff;
  if (too_stiff_) island.log.inaccurate = std::min(island.log.inaccurate, island.ids[0]);
  return island.feels_only_gravity(island.time + dt) ? kick_falling(island, problem, dt, shifts)
                                                     : kick_driven(island, problem, dt, span, shifts);
}

void ContactStepper::advance(Island& island, ContactProblem& problem, double dt, std::span<const Twist> shifts) {
  const RigidModel& model = *island.model;
  // The time for which the kick stands in for the contact force. The floor keeps a stored force finite.
  const double span = std::max(island.lag + model.lead * dt, model.step / 8);
  free_.resize(island.size());
  means_.resize(island.size());
  given_.resize(island.loads.size());
  for (std::size_t n = 0; n < given_.size(); ++n) given_[n] = island.loads[n] * span;
  if (!island.clusters.empty()) {
    break_what_keys_force(island, dt);
    tear_where_jammed(island);
    find_loose_accelerations(island, loose_);
    add_body_loads(island, loose_, dt, span);
  }
  SolveResult result = kick(island, problem, dt, span, shifts);
  // A kick that splits a cluster is given as far as the glue bore it, and the rest is found with the parts free.
  for (BorneLoad borne; (borne = bear_impulses(island, problem, span)).splits;) {
    give_share_of_kick(island, problem, kicks_, borne.share);
    for (Twist& given : given_) given = given * (1 - borne.share);
    result = kick(island, problem, dt, span, shifts);
  }
  island.log.residual.raise(problem.worst_of(island, result.residual));
  store_forces(island, problem, span);
  add_reactions(island, problem);
  bear_loads(island, problem, span);

  island.lag = (1 - model.lead) * dt;
  parallel_for(island.size(), 4 * kIslandChunk, [&](std::size_t n) {
    BodyState& body = island.bodies[n];
    const bool supported = kicks_[n] != Twist{};
    body.motion = motions_[n];
    body.support = kicks_[n] * (1 / span);
    body.lag = supported ? island.lag : 0;
    body.expected = supported ? means_[n] - shifts[n] * (1 / dt) : body.motion.velocity;
  });
  island.time += dt;
}

}  // namespace kiln
