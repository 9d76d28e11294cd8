#include "core/rigid/drives/strain.h"

#include "core/rigid/island/joint_targets.h"

namespace kiln {
namespace {

// These only choose when the test of blockage is worth its cost, so each is well short of what a conflict shows.
constexpr double kLostShare = 0.2;     // of the drives' power; all of it is lost in a conflict
constexpr double kGreatLeverage = 10;  // the speed of a body over that of its drive
constexpr double kLeastDriveSpeed =
    1e-3;  // times the speed that gravity adds in a step; slower is lost in the residual

struct DriveEffort {
  double speed = 0;  // of the fastest drive
  double power = 0;  // that the drives put in
  double lost = 0;   // the power that goes into overlap, and into errors of joints
};

void add_contacts(const Island& island, double dt, DriveEffort& effort) {
  for (const IslandPair& pair : island.pairs) {
    if (pair.fixed == nullptr && !pair.set->loaded) continue;
    double power = 0;
    for (const Contact& contact : pair.contacts()) {
      const Vec3 imposed = imposed_velocity(pair, contact);
      effort.speed = std::max(effort.speed, length(imposed));
      if (!contact.is_loaded()) continue;
      power -= dot(contact.force, imposed);
      const double room = contact.gap > pair.state->scale.dead_band ? contact.gap / dt : 0;
      const double opening = dot(contact.normal, expected_velocity(island, pair, contact) + contact.bend * (dt / 2));
      effort.lost -= dot(contact.force, contact.normal) * (opening + room);
    }
    effort.power += std::max(0.0, power);
  }
}

// J v, for the ends that are dynamic.
Vec3 speed_along(const Island& island, const IslandJoint& joint, const JointBlock& block) {
  const auto speed = [&](std::uint32_t node, const Mat3& angular) {
    if (node == kNone) return Vec3{};
    const Twist& velocity = island.bodies[node].expected;
    return transposed_times(block.linear, velocity.linear) + transposed_times(angular, velocity.angular);
  };
  return speed(joint.node_b, block.angular_b) - speed(joint.node_a, block.angular_a);
}

void add_joint(const Island& island, const IslandJoint& joint, double dt, DriveEffort& effort) {
  for (std::uint32_t k = joint.first; k < joint.first + joint.count; ++k) {
    const JointBlock& block = island.joint_blocks[k];
    if (block.along == RowLaw::kSpring || block.is_friction) continue;
    const Vec3& force = island.joint_forces[k];
    const Vec3 rate = block.rate + (block.along == RowLaw::kServo ? block.error / island.model->step : Vec3{});
    effort.power += std::max(0.0, -dot(force, rate));
    effort.speed = std::max(effort.speed, length(rate) * (block.is_turn ? 2 * joint.lever : 1));
    // What slips at the limit of its force loses nothing by it.
    const bool slips = block.is_motor() ? std::abs(force.x) > 0.999 * block.force_limit : joint.state.keyed_end.is_on();
    if (!slips)
      effort.lost -= dot(force, speed_along(island, joint, block) + step_target(island, joint, k, dt, dt).bias);
  }
}

}  // namespace

double island_mass(const Island& island) {
  double mass = 0;
  for (const BodyId body : island.ids) mass += island.model->inertias[body].mass;
  return mass;
}

double top_speed(const Island& island) {
  double fastest = 0;
  for (std::size_t n = 0; n < island.size(); ++n)
    fastest = std::max(fastest, surface_speed(*island.model, island.ids[n], island.bodies[n].motion.velocity));
  return fastest;
}

double reach_of(const Island& island, const IslandJoint& joint) {
  const bool from_a = joint.node_a != kNone;
  const Vec3 anchor =
      island.bodies[from_a ? joint.node_a : joint.node_b].motion.pose.position + (from_a ? joint.arms.a : joint.arms.b);
  double reach = 0;
  for (std::size_t n = 0; n < island.size(); ++n) {
    const double radius = island.model->bodies[island.ids[n]].collider->radius;
    reach = std::max(reach, length(island.bodies[n].motion.pose.position - anchor) + radius);
  }
  return reach;
}

bool has_keyed_end(const Island& island, const IslandJoint& joint) {
  const BodyId end = joint.fixed_body();
  return end != kNone && !island.model->scene.bodies[end].keys.empty();
}

bool has_drive(const Island& island) {
  const auto drives = [&](const IslandJoint& joint) { return joint.traits.has_motor || has_keyed_end(island, joint); };
  return !island.kinematic_bodies.empty() || std::ranges::any_of(island.joints, drives);
}

bool shows_strain(const Island& island, double dt, double first_speed, double last_speed) {
  const RigidModel& model = *island.model;
  DriveEffort effort;
  add_contacts(island, dt, effort);
  for (const IslandJoint& joint : island.joints) {
    if (!joint.state.broken && carrier_of(island, joint) == kNone) add_joint(island, joint, dt, effort);
  }
  if (effort.speed <= kLeastDriveSpeed * model.gravity_speed()) return false;
  const double plausible = kGreatLeverage * effort.speed + model.gravity_speed();
  const bool is_thrown = last_speed > 2 * first_speed + plausible;
  const bool is_forced = effort.power * dt > kGreatLeverage * island_mass(island) * effort.speed * plausible;
  const bool is_unmet = !island.was_articulated && effort.power > 0 && effort.lost > kLostShare * effort.power;
  // Gears that touch nothing may step a speed up by any ratio.
  const auto is_gear = [](const IslandJoint& joint) { return joint.description->type == JointType::kGear; };
  return is_unmet || ((is_thrown || is_forced) && (island.touched || std::ranges::none_of(island.joints, is_gear)));
}

}  // namespace kiln
