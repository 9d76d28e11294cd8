#include "core/rigid/island/island.h"

#include "core/base/parallel.h"
#include "core/rigid/glue/cluster_motion.h"

namespace kiln {

void IslandPair::summarise() {
  set = &state->set;
  if (yields || set->crushed) {
    // A trace of overlap does not keep a keyframed body from trying again to push.
    yields = yields || set->lowest_gap < -state->scale.graze_depth;
    set->crushed = true;
    set->allowance = std::max(0.0, -set->lowest_gap);
    for (Contact& contact : set->contacts) contact.bend = {};
  }
  first_contact = set->contacts.data();
  contact_count = is_inert ? 0 : set->contacts.size();
  bouncy = state->surface.restitution > 0;
  two_frictions = state->surface.static_friction != state->surface.friction;
  loaded = set->loaded && !is_inert;
  loaded_points = set->loaded_points;
  has_allowance = set->allowance > 0;
  overlap_limit = state->scale.overlap_limit;
  depth = is_inert ? 0 : std::max(0.0, -set->lowest_gap - set->allowance) / overlap_limit;
}

std::uint32_t Island::node_of(BodyId body) const {
  const auto at = std::lower_bound(ids.begin(), ids.end(), body);
  return at != ids.end() && *at == body ? at - ids.begin() : kNone;
}

double Island::mobility(std::uint32_t node, const Vec3& linear, const Vec3& angular) const {
  if (rigid_body_of(node) == kNone) return 0;
  if (const IslandCluster* cluster = cluster_at(node)) {
    const Pose whole = whole_motion(*this, *cluster).pose;
    const Wrench row = applied_at({linear, angular}, bodies[node].motion.pose.position - whole.position);
    const Twist response = over_inertia(cluster->state.shape->whole().inertia, whole.rotation, row);
    return dot(row.linear, response.linear) + dot(row.angular, response.angular);
  }
  const BodyModel& body = model->bodies[ids[node]];
  return length_squared(linear * body.inverse_root_mass) +
         length_squared(times(body.inverse_root_moments, unrotate(bodies[node].motion.pose.rotation, angular)));
}

Aabb Island::path_bounds(std::size_t node) const {
  const BodyState& body = bodies[node];
  const Vec3& position = body.motion.pose.position;
  return grown(swept({position, position}, body.motion.velocity.linear * (end - time)),
               model->bodies[ids[node]].collider->radius + body.speculative_margin + model->sag());
}

bool Island::feels_only_gravity(double until) const {
  const auto is_forced = [&](std::size_t chunk) {
    const std::span<const BodyId> rest = ids.subspan(chunk * kCheapLoopChunk);
    return !model->free_motion.are_unforced(rest.first(std::min(rest.size(), kCheapLoopChunk)));
  };
  if (!parallel_any(chunk_count(size(), kCheapLoopChunk), 2, is_forced)) return true;
  for (std::size_t n = 0; n < size(); ++n) {
    const FreeMotion& free_motion = model->free_motion;
    if (!free_motion.feels_only_gravity(ids[n], time, until) &&
        !free_motion.feels_only_gravity(ids[n], time, until, path_bounds(n)))
      return false;
  }
  return true;
}

void Island::place_kinematic_bodies(double velocity_time, Side side) {
  for (KinematicBody& kinematic : kinematic_bodies) {
    if (kinematic.keyed) {
      const auto motion_at = [&](double when) { return model->motion_at(kinematic.body, when, side); };
      const Collider* collider = kinematic.placement.collider;
      kinematic.placement = place_body(*model, kinematic.body, motion_at(time).pose, motion_at(velocity_time).velocity);
      kinematic.placement.collider = collider;
    }
    kinematic.placement.since_deformed = time - start + kinematic.form_age;
  }
}

void Island::collide(WarmStart source, std::span<const char> moved) {
  place_kinematic_bodies(time + model->instant(), Side::kAfter);
  parallel_chunks(pairs.size(), kIslandChunk, [&](std::size_t /*chunk*/, std::size_t first, std::size_t last) {
    std::vector<Contact> found;
    for (IslandPair& pair : std::span(pairs).subspan(first, last - first)) {
      const auto is_unmoved = [&](std::uint32_t node) {
        return node == kNone ? kinematic_bodies.empty() : moved[node] == 0;
      };
      if (!moved.empty() && is_unmoved(pair.node_a) && is_unmoved(pair.node_b) && !pair.has_allowance) continue;
      const auto placement = [&](std::uint32_t node) {
        return node == kNone ? *pair.fixed
                             : place_body(*model, ids[node], bodies[node].motion.pose, bodies[node].expected);
      };
      const auto speculative_margin = [&](std::uint32_t node) {
        return node == kNone ? 0 : bodies[node].speculative_margin;
      };
      if (source == WarmStart::kFromLastStep) pair.state->backup.restore(pair.state->set);
      collide_pair(*model, placement(pair.node_a), placement(pair.node_b), search_time(),
                   speculative_margin(pair.node_a) + speculative_margin(pair.node_b), *pair.memory, *pair.state, found);
      pair.summarise();
    }
  });
}

void Island::add_reaction(const IslandPair& pair, const Contact& contact, const Vec3& impulse, bool is_impact) {
  if (pair.reaction == kNone) return;
  const bool on_b = pair.node_b == kNone;
  const Vec3 linear = on_b ? impulse : -impulse;
  const Twist whole{linear, cross(on_b ? contact.arm_b : contact.arm_a, linear)};
  SupportReaction& reaction = reactions[pair.reaction];
  reaction.impulse = reaction.impulse + whole;
  if (is_impact) reaction.of_impacts = reaction.of_impacts + whole;
}

void Island::add_impact_event(const IslandPair& pair, const Contact& contact, const PendingImpact& impact) {
  const bool from_a = pair.node_a != kNone;
  const Vec3 point =
      bodies[from_a ? pair.node_a : pair.node_b].motion.pose.position + (from_a ? contact.arm_a : contact.arm_b);
  log.events.push_back({EventKind::kImpact, impact.time, pair.a, pair.b, point, contact.normal,
                        impact.impulse * metres_in(model->scene.unit), impact.speed});
}

}  // namespace kiln
