#include "core/rigid/joints/joint_system.h"

#include <utility>

#include "core/rigid/keyframes.h"

namespace kiln {
namespace {

// By differences that keep to one side of the next key. They are exact for the cubics between keys.
Twist keyed_acceleration(const BodyDescription& body, const BodyInertia& inertia, double time) {
  constexpr double kMoment = 1e-5;  // s: far shorter than the time between keys, and long enough to keep the digits
  const double h = next_key_time(body, time) - time > 2 * kMoment ? kMoment : -kMoment;
  const auto velocity = [&](double at) { return keyed_motion(body, inertia, at, Side::kAfter).velocity; };
  const Twist now = velocity(time);
  return ((velocity(time + h) - now) * 4 - (velocity(time + 2 * h) - now)) * (0.5 / h);
}

Vec3 along(const JointBlock& rows, const Twist& a, const Twist& b) {
  return transposed_times(rows.linear, b.linear - a.linear) + transposed_times(rows.angular_b, b.angular) -
         transposed_times(rows.angular_a, a.angular);
}

// Takes a scaled spin to the velocity that it gives at the end of an arm.
KILN_INLINE WideMat3 swing_at(const WideMat3& to_spin, const Wide3& arm) {
  return {cross(to_spin.x, arm), cross(to_spin.y, arm), cross(to_spin.z, arm)};
}

RowMask locked_rows(const JointBlock& rows) {
  return (rows.along == RowLaw::kLock ? 1 : 0) | (rows.locks_across ? 6 : 0);
}

// A ball that has only just let go has no slip yet, and keeps the torque that it let go with.
void oppose_slip(std::span<JointSystem::Block> ball) {
  const Vec3 slip = JointSystem::of_ball(ball, &JointSystem::Block::speed);
  if (length(slip) < kLeastSlip) return;
  for (int k = 0; k < 3; ++k) ball[k].force.x = -ball[0].force_limit * slip[k] / length(slip);
}

}  // namespace

void JointSystem::begin(const Assembly& assembly) {
  assembly_ = assembly;
  bodies_.resize(assembly.ids.size());
  for (std::size_t node = 0; node < bodies_.size(); ++node) {
    const auto& [mass, moments, frame] = (*assembly.inertias)[assembly.ids[node]];
    bodies_[node].inverse_root_mass = 1 / std::sqrt(mass);
    bodies_[node].inverse_root_moments =
        over(splat(1), {std::sqrt(moments.x), std::sqrt(moments.y), std::sqrt(moments.z)});
  }
  remembered_.clear();
  pivots_.clear();
  blocks_.clear();
  first_blocks_.assign(1, 0);
  for (const ArticulatedJoint& joint : assembly.joints) {
    remembered_.push_back(*joint.memory);
    pivots_.push_back(joint.node_a != kNone && joint.node_b != kNone ? assembly.rows->pivot(joint.joint) : nullptr);
  }
  memories_ = remembered_;
}

[[gnu::noinline]] void JointSystem::add_blocks(std::uint32_t joint, std::span<const JointBlock> made) {
  const ArticulatedJoint& own = assembly_.joints[joint];
  const auto scale = [&](std::uint32_t node) { return node == kNone ? 0 : bodies_[node].inverse_root_mass; };
  for (const JointBlock& rows : made) {
    Block& block = blocks_.emplace_back();
    block.rows.nodes = {own.node_a, own.node_b};
    block.rows.scales = {-scale(own.node_a), scale(own.node_b)};
    block.rows.linear = wide(transposed(rows.linear));
    block.rows.along_axes = rows.linear == kIdentity;
    block.law = rows.along;
    block.held = locked_rows(rows);
    block.is_turn = rows.is_turn;
    block.force_limit = rows.force_limit;
    block.stiffness = rows.stiffness;
    block.damping = rows.damping;
    block.joint = joint;
  }
  first_blocks_.push_back(blocks_.size());
}

KILN_HOT void JointSystem::measure_joint(std::uint32_t j, double time, std::span<const Motion> motions) {
  const ArticulatedJoint& joint = assembly_.joints[j];
  const RowEnds nodes{joint.node_a, joint.node_b};
  std::array<Motion, 2> ends;
  std::array<Twist, 2> driven;
  bool is_driven = false;
  for (int end = 0; end < 2; ++end) {
    if (nodes[end] != kNone) {
      ends[end] = motions[nodes[end]];
      continue;
    }
    const JointDescription& description = assembly_.scene->joints[joint.joint];
    const BodyId id = end == 0 ? description.a : description.b;
    if (id == kNone) continue;
    const BodyDescription& body = assembly_.scene->bodies[id];
    ends[end] = keyed_motion(body, (*assembly_.inertias)[id], time, Side::kAfter);
    if (body.keys.empty()) continue;
    driven[end] = keyed_acceleration(body, (*assembly_.inertias)[id], time);
    is_driven = true;
  }
  JointBlocks made;
  memories_[j] = remembered_[j];
  assembly_.rows->rows(joint.joint, ends[0], ends[1], time, memories_[j], made);
  if (first_blocks_.size() == j + 1) add_blocks(j, {made.begin(), made.end()});
  Block* block = blocks_.data() + first_blocks_[j];
  for (const JointBlock& rows : made) {
    block->rows.linear = transposed(wide(rows.linear));
    block->rows.along_axes = rows.linear == kIdentity;
    if (nodes[0] != kNone) block->rows.angular[0] = transposed(wide(rows.angular_a)) * bodies_[nodes[0]].to_spin * -1;
    if (nodes[1] != kNone) block->rows.angular[1] = transposed(wide(rows.angular_b)) * bodies_[nodes[1]].to_spin;
    block->error = rows.error;
    block->speed = along(rows, ends[0].velocity, ends[1].velocity) + rows.rate;
    block->bend = wide(is_driven ? rows.bend + along(rows, driven[0], driven[1]) : rows.bend);
    block->law = rows.along;
    ++block;
  }
}

// The same for a pivot between two dynamic bodies, of which a chain has many.
inline void JointSystem::measure_pivot(std::uint32_t j, std::span<const Motion> motions) {
  static constexpr JointBlock kLock{.linear = kIdentity, .along = RowLaw::kLock, .locks_across = true};
  if (first_blocks_.size() == j + 1) add_blocks(j, {&kLock, 1});
  Block& block = blocks_[first_blocks_[j]];
  const auto [node_a, node_b] = block.rows.nodes;
  const Motion &a = motions[node_a], &b = motions[node_b];
  const Body &of_a = bodies_[node_a], &of_b = bodies_[node_b];
  const Wide3 arm_a = of_a.axes * pivots_[j]->on_a, arm_b = of_b.axes * pivots_[j]->on_b;
  const Wide3 swing_a = cross(of_a.spin, arm_a), swing_b = cross(of_b.spin, arm_b);
  block.error = (b.pose.position - a.pose.position) + narrow(arm_b - arm_a);
  block.speed = (b.velocity.linear - a.velocity.linear) + narrow(swing_b - swing_a);
  block.bend = cross(of_b.spin, swing_b) - cross(of_a.spin, swing_a);
  block.rows.angular[0] = swing_at(of_a.to_spin, -arm_a);
  block.rows.angular[1] = swing_at(of_b.to_spin, arm_b);
}

KILN_HOT void JointSystem::measure(double time, std::span<const Motion> motions) {
  for (std::size_t node = 0; node < bodies_.size(); ++node) {
    Body& body = bodies_[node];
    const WideMat3 axes = wide(to_matrix(motions[node].pose.rotation));
    const Vec3& scale = body.inverse_root_moments;
    body.axes = axes;
    body.to_spin = {axes.x * scale.x, axes.y * scale.y, axes.z * scale.z};
    body.spin = wide(motions[node].velocity.angular);
  }
  for (std::uint32_t j = 0; j < assembly_.joints.size(); ++j) {
    if (pivots_[j] != nullptr) {
      measure_pivot(j, motions);
    } else {
      measure_joint(j, time, motions);
    }
  }
}

void JointSystem::store() const {
  for (std::size_t j = 0; j < assembly_.joints.size(); ++j) {
    const ArticulatedJoint& joint = assembly_.joints[j];
    *joint.memory = remembered_[j];
    for (std::size_t k = 0; k < joint.forces.size(); ++k) joint.forces[k] = blocks_[first_blocks_[j] + k].force;
  }
}

// From the middle of a chain, its two halves are eliminated turn about, and neither waits for the other.
bool JointSystem::arrange() {
  held_.clear();
  for (std::uint32_t k = 0; k < blocks_.size(); ++k) {
    if (blocks_[k].held != 0) held_.add({&blocks_[k].rows, k, blocks_[k].held});
  }
  if (!held_.arrange(bodies_.size(), bodies_.size() / 2)) return false;
  solution_.resize(held_.blocks().size());
  return true;
}

KILN_HOT void JointSystem::accelerate(std::span<WideVelocity> accelerations, double braking) {
  for (std::size_t k = 0; k < blocks_.size() && solution_.size() < blocks_.size(); ++k) {
    Block& block = blocks_[k];
    if (block.held != 0) continue;
    if (block.law == RowLaw::kAlongSlip) oppose_slip(std::span(blocks_).subspan(k, 3));
    if (block.law == RowLaw::kSpring) {
      const double pull = -block.stiffness * block.error.x - block.damping * block.speed.x;
      block.force.x = std::clamp(pull, -block.force_limit, block.force_limit);
    }
    if (block.force.x != 0) block.rows.push(wide(block.force), accelerations);
  }
  for (std::size_t row = 0; row < solution_.size(); ++row) {
    const Block& block = block_of_row(row);
    const Wide3 gain = block.rows.along(accelerations) + block.bend;
    solution_[row] = -(braking > 0 ? gain + wide(block.speed) * braking : gain);
  }
  held_.factor().solve(solution_);
  for (std::size_t row = 0; row < solution_.size(); ++row) {
    Block& block = blocks_[held_.blocks()[row].owner];
    block.force = narrow(solution_[row]);
    block.rows.push(solution_[row], accelerations);
  }
}

KILN_HOT void JointSystem::correct(Vec3 Block::*excess, std::span<WideVelocity> change) {
  for (std::size_t row = 0; row < solution_.size(); ++row) solution_[row] = -wide(block_of_row(row).*excess);
  held_.factor().solve(solution_);
  std::ranges::fill(change, WideVelocity{});
  for (std::size_t row = 0; row < solution_.size(); ++row) block_of_row(row).rows.push(solution_[row], change);
}

bool JointSystem::share_forces() {
  if (!held_.has_redundant_rows()) return false;
  for (std::size_t row = 0; row < solution_.size(); ++row) solution_[row] = wide(block_of_row(row).force);
  held_.share(solution_);
  for (std::size_t row = 0; row < solution_.size(); ++row)
    blocks_[held_.blocks()[row].owner].force = narrow(solution_[row]);
  return true;
}

}  // namespace kiln
