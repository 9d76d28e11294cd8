#include "core/world/snapshot.h"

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

// A cubic follows free motion closely, but would overshoot an impact and dip into the surface. A straight line cannot.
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

bool is_same_version(double one, double other) { return one == other && one != Versions::kMoving; }

// The bodies whose versions are not these, in rising order.
std::vector<BodyId> bodies_unlike(const Versions& own, std::span<const double> of_bodies,
                                  std::span<const double> of_blocks) {
  std::vector<BodyId> bodies;
  for (std::size_t block = 0; block < of_blocks.size(); ++block) {
    if (is_same_version(own.of_blocks[block], of_blocks[block])) continue;
    const std::size_t end = std::min(of_bodies.size(), (block + 1) * kBodiesInBlock);
    for (BodyId id = block * kBodiesInBlock; id < end; ++id) {
      if (!is_same_version(own.of_bodies[id], of_bodies[id])) bodies.push_back(id);
    }
  }
  return bodies;
}

}  // namespace

void Versions::resize(std::size_t bodies) {
  of_bodies.resize(bodies, kMoving);
  of_blocks.resize(chunk_count(bodies, kBodiesInBlock), kMoving);
}

bool Versions::has_size(std::size_t bodies) const {
  return of_bodies.size() == bodies && of_blocks.size() == chunk_count(bodies, kBodiesInBlock);
}

std::vector<BodyId> Versions::take(const Versions& other) {
  resize(other.of_bodies.size());
  std::vector<BodyId> changed = bodies_unlike(*this, other.of_bodies, other.of_blocks);
  for (const BodyId id : changed) of_bodies[id] = other.of_bodies[id];
  of_blocks = other.of_blocks;
  return changed;
}

void Snapshot::resize(std::size_t bodies) {
  motions.resize(bodies);
  roles.resize(bodies);
  touched.resize(bodies);
  versions.resize(bodies);
}

void Snapshot::copy_bodies(const State& state) {
  resize(state.bodies.size());
  const std::vector<BodyId> changed = bodies_unlike(versions, state.changed_at, state.block_changed_at);
  parallel_for(changed.size(), 4096, [&](std::size_t i) {
    const BodyId id = changed[i];
    motions[id] = state.bodies[id].motion;
    roles[id] = state.bodies[id].role;
    versions.of_bodies[id] = state.changed_at[id];
  });
  versions.of_blocks = state.block_changed_at;
  for (const BodyId id : changed) {
    if (roles[id] == Role::kAwake || roles[id] == Role::kKeyed) versions.set_moving(id);
  }
}

void Snapshot::copy_bodies(const Snapshot& other) {
  resize(other.roles.size());
  const std::vector<BodyId> changed = versions.take(other.versions);
  parallel_for(changed.size(), 4096, [&](std::size_t i) {
    const BodyId id = changed[i];
    motions[id] = other.motions[id];
    roles[id] = other.roles[id];
  });
}

void Snapshot::copy_bodies(const Snapshot& other, std::span<const BodyId> bodies) {
  for (const BodyId id : bodies) {
    motions[id] = other.motions[id];
    roles[id] = other.roles[id];
    versions.set_moving(id);
  }
}

void blend(const Model& model, const Snapshot& before, const Snapshot& after, double start, double time,
           Snapshot& out) {
  out.copy_bodies(before);
  const std::vector<BodyId> changed =
      bodies_unlike(before.versions, after.versions.of_bodies, after.versions.of_blocks);
  for (const BodyId id : changed) out.versions.set_moving(id);
  parallel_for(changed.size(), 512, [&](std::size_t i) {
    const BodyId id = changed[i];
    Role& role = out.roles[id];
    if (role == Role::kAsleep && after.motions[id].pose != before.motions[id].pose) role = Role::kAwake;
    if (role == Role::kKeyed) {
      out.motions[id] = model.motion_at(id, time, Side::kAfter);
    } else if (role == Role::kAwake) {
      const Twist &early = before.motions[id].velocity, &late = after.motions[id].velocity;
      const double share = (time - start) / model.step;
      out.motions[id] = blended(before.motions[id], after.motions[id], model.step, share,
                                before.touched[id] != 0 || after.roles[id] != Role::kAwake);
      // The mean of the velocities before and after an impact is one that the body never had.
      const double jump = length(late.linear - early.linear) / model.gravity_speed();
      if (before.touched[id] != 0 && jump > 4) out.motions[id].velocity = share < 0.5 ? early : late;
    }
  });
}

}  // namespace kiln
