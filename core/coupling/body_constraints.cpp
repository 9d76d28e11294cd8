#include "core/coupling/body_constraints.h"

#include "core/collision/narrow_phase.h"

#include "core/rigid/keyframes.h"

namespace kiln {
namespace {

// Of the smaller body's size. A subsystem may close a gap this wide in a step, though the bodies' own motion would not.
constexpr double kReach = 0.2;

// `slow` is a slip in one step that may be only the solver's error.
bool slides(const Contact& contact, const Vec3& slip, double friction, double slow) {
  return contact.sliding || !contact.is_loaded() ||
         (length(reject(slip, contact.normal)) > slow &&
          length(reject(contact.force, contact.normal)) > 0.9 * friction * dot(contact.force, contact.normal));
}

// Those that bore a load in the step, and those that are within reach at its end.
std::vector<Contact> contacts_between(const Model& model, const State& state, const Obstacle& a, const Obstacle& b) {
  std::vector<Contact> contacts, near;
  const PairId pair = a.mass > 0 ? state.broad_phase.find(a.body, b.body) : state.broad_phase.find(b.body, a.body);
  if (pair != kNone && state.pairs[pair].near) {
    std::ranges::copy_if(state.pairs[pair].near->set.contacts, std::back_inserter(contacts), &Contact::is_loaded);
  }
  const PairScale scale = model.scale_of(a.body, b.body);
  const ContactQuery query{.margin = kReach * scale.size, .limits = scale, .up = up_vector(model.scene.up)};
  PairMemory memory;
  find_contacts(place(*a.collider, a.to, {}), place(*b.collider, b.to, {}), query, {}, memory, near);
  const std::size_t loaded = contacts.size();
  for (const Contact& contact : near) {
    const auto is_same = [&](const Contact& known) {
      return length(known.arm_a - contact.arm_a) < kReach * scale.size && dot(known.normal, contact.normal) > 0.9;
    };
    if (std::ranges::none_of(std::span(contacts).first(loaded), is_same)) contacts.push_back(contact);
  }
  return contacts;
}

void add_contact_rows(const Model& model, const State& state, const Obstacle& a, const Obstacle& b,
                      std::vector<BodyConstraint>& rows) {
  const Twist move_a = a.own_move(), move_b = b.own_move();
  const Surface surface = model.surface_of(a.body, b.body);
  const double slow = 0.1 * model.typical_acceleration * square(model.step);
  std::uint32_t count = 0;
  for (const Contact& contact : contacts_between(model, state, a, b)) {
    const auto add = [&](const Vec3& along) -> BodyConstraint& {
      return rows.emplace_back(BodyConstraint{a.body,
                                              b.body,
                                              kNone,
                                              count++,
                                              Twist{-along, cross(along, contact.arm_a)},
                                              Twist{along, cross(contact.arm_b, along)},
                                              {},
                                              {},
                                              dot(contact.force, along)});
    };
    BodyConstraint& normal = add(contact.normal);
    normal.least = 0;
    normal.gap = contact.is_loaded() ? 0 : std::max(contact.gap, 0.0);
    const Vec3 slip = move_b.at(contact.arm_b) - move_a.at(contact.arm_a) + contact.drive * model.step;
    const bool is_sliding = slides(contact, slip, surface.friction, slow);
    const double friction = is_sliding && length(slip) > slow ? surface.friction : surface.static_friction;
    if (friction == 0) continue;
    const Vec3 first = perpendicular(contact.normal);
    for (const Vec3& along : {first, cross(contact.normal, first)}) {
      BodyConstraint& row = add(along);
      row.friction = friction;
      row.gap = is_sliding ? dot(slip, along) : 0;
    }
  }
}

void add_joint_rows(const Model& model, const State& state, std::uint32_t joint, std::vector<BodyConstraint>& rows) {
  const JointDescription& ends = model.scene.joints[joint];
  const auto motion_of = [&](BodyId body) {
    if (body == kNone) return Motion{};
    if (state.bodies[body].role != Role::kKeyed) return state.bodies[body].motion;
    return keyed_motion(model.scene.bodies[body], model.inertias[body], state.time, Side::kAfter);
  };
  JointMemory memory = state.joints[joint].memory;
  JointBlocks blocks;
  const Motion a = motion_of(ends.a), b = motion_of(ends.b);
  model.joint_rows.rows(joint, a, b, state.time, memory, blocks);
  const JointRows::Arms arms = model.joint_rows.arms(joint, a.pose, b.pose);
  for (std::uint32_t k = 0; k < blocks.size(); ++k) {
    const JointBlock& block = blocks[k];
    const Vec3& loads = state.joint_forces[model.joint_block_starts[joint] + k];
    const auto add = [&](int axis) -> BodyConstraint& {
      const Vec3& along = block.linear.column(axis);
      return rows.emplace_back(BodyConstraint{ends.a, ends.b, joint, 3 * k + axis,
                                              Twist{-along, -block.angular_a.column(axis)},
                                              Twist{along, block.angular_b.column(axis)}, arms.a, arms.b, loads[axis]});
    };
    if (block.along != RowLaw::kOff && block.along != RowLaw::kSpring) {
      BodyConstraint& row = add(0);
      row.least = -block.force_limit;
      row.most = block.force_limit;
      if (block.along == RowLaw::kLimit) {
        row.least = 0;
        row.gap = loads.x > 0 ? 0 : std::max(block.error.x, 0.0);
      }
    }
    if (block.locks_across) {
      add(1);
      add(2);
    }
  }
}

}  // namespace

std::vector<BodyConstraint> constraints_on(const Model& model, const State& state, const SubsystemStep& step,
                                           BodyId body) {
  std::vector<BodyConstraint> rows;
  const Obstacle own = step.obstacle(body).value_or(Obstacle{});
  if (own.mass == 0) return rows;
  for (const Obstacle& other : step.obstacles_in(grown(state.broad_phase.box_of(body), kReach * own.collider->size))) {
    if (other.body == body || !model.may_collide(body, other.body)) continue;
    add_contact_rows(model, state, other.body < body ? other : own, other.body < body ? own : other, rows);
  }
  for_joints(model, state, body, model.joints_of[body],
             [&](std::uint32_t joint, BodyId /*other*/) { add_joint_rows(model, state, joint, rows); });
  return rows;
}

}  // namespace kiln
