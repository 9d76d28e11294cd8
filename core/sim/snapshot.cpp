#include "core/sim/snapshot.h"

#include <numbers>

#include "core/base/parallel.h"

namespace kiln {
namespace {

// Two poses do not show whole turns, but the spin does.
Vec3 turn_between(const Motion& from, const Motion& to, double dt) {
  constexpr double kWholeTurn = 2 * std::numbers::pi;
  const Vec3 least = to_rotation_vector(to.pose.rotation * conjugate(from.pose.rotation));
  const Vec3 expected = (from.velocity.angular + to.velocity.angular) * (dt / 2);
  if (length_squared(expected) < 4) return least;
  const Vec3 axis = normalized_or(least, normalized(expected));
  return least + axis * (kWholeTurn * std::round(dot(expected - least, axis) / kWholeTurn));
}

// A cubic follows free motion closely, but would overshoot a blow and dip into the surface. A straight line cannot.
Motion blended(const Motion& from, const Motion& to, double dt, double share, bool straight) {
  const Twist whole{to.pose.position - from.pose.position, turn_between(from, to, dt)};
  Twist move = whole * share;
  if (!straight) {
    const Twist early = from.velocity * dt - whole, late = to.velocity * dt - whole;
    move = move + (early * (1 - share) - late * share) * (share * (1 - share));
  }
  Motion motion{from.pose, from.velocity * (1 - share) + to.velocity * share};
  displace(motion.pose, move);
  return motion;
}

}  // namespace

void Snapshot::resize(std::size_t bodies) {
  motions.resize(bodies), roles.resize(bodies), touched.resize(bodies), versions.resize(bodies, kMoving);
}

void Snapshot::copy_bodies(const State& state) {
  resize(state.bodies.size());
  parallel_for(roles.size(), 4096, [&](std::size_t id) {
    if (has_version(id, state.changed_at[id])) return;
    const BodyState& body = state.bodies[id];
    motions[id] = body.motion, roles[id] = body.role;
    versions[id] = body.role == Role::kAwake || body.role == Role::kKeyed ? kMoving : state.changed_at[id];
  });
}

void Snapshot::copy_bodies(const Snapshot& other) {
  resize(other.roles.size());
  parallel_for(roles.size(), 4096, [&](std::size_t id) {
    if (has_version(id, other.versions[id])) return;
    motions[id] = other.motions[id], roles[id] = other.roles[id], versions[id] = other.versions[id];
  });
}

void blend(const Model& model, const Snapshot& before, const Snapshot& after, double start, double time,
           Snapshot& out) {
  out.copy_bodies(before);
  parallel_for(before.roles.size(), 512, [&](std::size_t id) {
    if (after.has_version(id, before.versions[id])) return;
    Role& role = out.roles[id];
    if (role == Role::kAsleep && after.motions[id].pose != before.motions[id].pose) role = Role::kAwake;
    out.versions[id] = Snapshot::kMoving;
    if (role == Role::kKeyed) {
      out.motions[id] = keyed_motion(model.scene.bodies[id], model.inertias[id], time, Side::kAfter);
    } else if (role == Role::kAwake) {
      const Twist &early = before.motions[id].velocity, &late = after.motions[id].velocity;
      const double share = (time - start) / model.step;
      out.motions[id] = blended(before.motions[id], after.motions[id], model.step, share,
                                before.touched[id] != 0 || after.roles[id] != Role::kAwake);
      // The mean of the velocities before and after a blow is one that the body never had.
      const double jump = length(late.linear - early.linear) / (model.typical_acceleration * model.step);
      if (before.touched[id] != 0 && jump > 4) out.motions[id].velocity = share < 0.5 ? early : late;
    }
  });
}

}  // namespace kiln
