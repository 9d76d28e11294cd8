#include "core/coupling/body_constraints.h"

#include "core/rigid/keyframes.h"

namespace kiln {
namespace {

// A sliding contact gets no friction rows. `slow` is a slip in one step that may be only the solver's error.
bool slides(const Contact& contact, const Vec3& slip, double friction, double slow) {
  return contact.sliding ||
         (length(reject(slip, contact.normal)) > slow &&
          length(reject(contact.force, contact.normal)) > 0.9 * friction * dot(contact.force, contact.normal));
}

void add_contact_rows(const Model& model, const SubsystemStep& step, const BodyPair& bodies, const PairState& pair,
                      std::vector<BodyConstraint>& rows) {
  const std::vector<Contact>& contacts = pair.set.contacts;
  if (std::ranges::none_of(contacts, &Contact::is_loaded)) return;
  const auto move_of = [&](BodyId body) { return step.obstacle(body).value_or(Obstacle{}).own_move(); };
  const Twist move_a = move_of(bodies.a), move_b = move_of(bodies.b);
  const double slow = 0.1 * model.typical_acceleration * square(step.dt);
  std::uint32_t count = 0;
  for (const Contact& contact : contacts) {
    const auto add = [&](const Vec3& along) -> BodyConstraint& {
      return rows.emplace_back(BodyConstraint{bodies.a,
                                              bodies.b,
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
    if (!contact.is_loaded() || pair.surface.static_friction == 0) continue;
    const Vec3 slip = move_b.at(contact.arm_b) - move_a.at(contact.arm_a) + contact.drive * step.dt;
    if (slides(contact, slip, pair.surface.friction, slow)) continue;
    // The first tangent is along the present friction, which is where the bound is likeliest to be met.
    const Vec3 first = normalized_or(reject(contact.force, contact.normal), perpendicular(contact.normal));
    for (const Vec3& along : {first, cross(contact.normal, first)}) add(along).friction = pair.surface.static_friction;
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
  for (const auto& [other, pair] : state.broad_phase.links_of(body)) {
    if (state.pairs[pair].near && state.bodies[other].role != Role::kAbsent)
      add_contact_rows(model, step, state.broad_phase.bodies_of(pair), *state.pairs[pair].near, rows);
  }
  for_joints(model, state, body, model.joints_of[body],
             [&](std::uint32_t joint, BodyId /*other*/) { add_joint_rows(model, state, joint, rows); });
  return rows;
}

}  // namespace kiln
