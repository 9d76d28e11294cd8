#include "core/rigid/joints/joint_system.h"

#include <utility>

#include "core/rigid/keyframes.h"

namespace kiln {
namespace {

// A row is redundant if less than this part of its mobility is left once the rows before it are held. Mass ratios
// beyond its inverse look the same, and are then left to the contact solver.
constexpr double kLeastPivot = 1e-11;
// Redundant rows share their force as if each were this soft against its own mobility.
constexpr double kSharingSoftness = 1e-9;

// By differences that keep to one side of the next key. They are exact for the cubics between keys.
Twist keyed_acceleration(const BodyDescription& body, const BodyInertia& inertia, double time) {
  constexpr double kMoment = 1e-5;
  const double h = next_key_time(body, time) - time > 2 * kMoment ? kMoment : -kMoment;
  const auto velocity = [&](double at) { return keyed_motion(body, inertia, at, Side::kAfter).velocity; };
  const Twist now = velocity(time);
  return ((velocity(time + h) - now) * 4 - (velocity(time + 2 * h) - now)) * (0.5 / h);
}

Vec3 along(const JointBlock& rows, const Twist& a, const Twist& b) {
  return transposed_times(rows.linear, b.linear - a.linear) + transposed_times(rows.angular_b, b.angular) -
         transposed_times(rows.angular_a, a.angular);
}

RowMask locked_rows(const JointBlock& rows) {
  return (rows.along == RowLaw::kLock ? 1 : 0) | (rows.locks_across ? 6 : 0);
}

}  // namespace

void JointSystem::begin(const Assembly& assembly) {
  assembly_ = assembly;
  bodies_.clear();
  for (const BodyId id : assembly.ids) {
    const auto& [mass, moments, frame] = (*assembly.inertias)[id];
    bodies_.push_back({1 / mass, over(splat(1), {std::sqrt(moments.x), std::sqrt(moments.y), std::sqrt(moments.z)})});
  }
  remembered_.clear();
  for (const ArticulatedJoint& joint : assembly.joints) remembered_.push_back(*joint.memory);
  blocks_.clear();
  first_blocks_.assign(1, 0);
  order_joints();
}

// Against a breadth-first walk over the bodies. That leaves no fill in a tree, and a narrow band in a ladder.
void JointSystem::order_joints() {
  const std::span<const ArticulatedJoint> joints = assembly_.joints;
  const auto node_at = [&](std::uint32_t slot) {
    return slot % 2 == 0 ? joints[slot / 2].node_a : joints[slot / 2].node_b;
  };
  first_.assign(bodies_.size(), kNone);
  next_.resize(2 * joints.size());
  for (std::uint32_t slot = 0; slot < next_.size(); ++slot) {
    if (node_at(slot) != kNone) next_[slot] = std::exchange(first_[node_at(slot)], slot);
  }
  rank_.assign(bodies_.size(), kNone);
  queue_.clear();
  order_.clear();
  const auto reach = [&](std::uint32_t node) {
    if (node == kNone || rank_[node] != kNone) return;
    rank_[node] = queue_.size();
    queue_.push_back(node);
  };
  for (std::uint32_t root = 0, visited = 0; root < bodies_.size(); ++root) {
    for (reach(root); visited < queue_.size(); ++visited) {
      for (std::uint32_t slot = first_[queue_[visited]]; slot != kNone; slot = next_[slot]) {
        const std::uint32_t other = node_at(slot ^ 1);
        reach(other);
        if (other == kNone || rank_[other] > visited) order_.push_back(slot / 2);
      }
    }
  }
  std::ranges::reverse(order_);
}

void JointSystem::take_rows(const JointBlock& rows, const std::array<Motion, 2>& ends, Block& block) const {
  block.linear = rows.linear;
  if (block.nodes[0] != kNone) block.angular[0] = bodies_[block.nodes[0]].scaling * rows.angular_a * -1;
  if (block.nodes[1] != kNone) block.angular[1] = bodies_[block.nodes[1]].scaling * rows.angular_b;
  block.error = rows.error;
  block.speed = along(rows, ends[0].velocity, ends[1].velocity) + rows.rate;
  block.bend = rows.bend;
  block.law = rows.along;
}

void JointSystem::measure(double time, std::span<const Motion> motions) {
  for (std::size_t node = 0; node < bodies_.size(); ++node) {
    const Mat3 inverse = to_matrix(conjugate(motions[node].pose.rotation));
    const Vec3& scale = bodies_[node].inverse_root_moments;
    bodies_[node].scaling = {times(scale, inverse.x), times(scale, inverse.y), times(scale, inverse.z)};
  }
  memories_ = remembered_;
  JointBlocks rows;
  for (std::uint32_t j = 0; j < assembly_.joints.size(); ++j) {
    const ArticulatedJoint& joint = assembly_.joints[j];
    const BodyPair nodes{joint.node_a, joint.node_b};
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
    assembly_.rows->rows(joint.joint, ends[0], ends[1], time, memories_[j], rows);
    if (first_blocks_.size() == j + 1) {
      for (const JointBlock& made : rows) {
        blocks_.push_back({.nodes = nodes,
                           .held = locked_rows(made),
                           .is_turn = made.is_turn,
                           .force_limit = made.force_limit,
                           .stiffness = made.stiffness,
                           .damping = made.damping,
                           .joint = j});
      }
      first_blocks_.push_back(blocks_.size());
    }
    for (std::size_t k = 0; k < rows.size(); ++k) {
      Block& block = blocks_[first_blocks_[j] + k];
      take_rows(rows[k], ends, block);
      if (is_driven) block.bend += along(rows[k], driven[0], driven[1]);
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

double JointSystem::mobility(const Block& block) const {
  double sum = 0;
  for (int end = 0; end < 2; ++end) {
    if (block.nodes[end] == kNone) continue;
    sum +=
        bodies_[block.nodes[end]].inverse_mass * length_squared(block.linear.x) + length_squared(block.angular[end].x);
  }
  return sum;
}

bool JointSystem::arrange() {
  held_.clear();
  ends_.clear();
  independent_.clear();
  for (const std::uint32_t joint : order_) {
    for (std::uint32_t k = first_blocks_[joint]; k < first_blocks_[joint + 1]; ++k) {
      if (blocks_[k].held == 0) continue;
      held_.push_back(k);
      ends_.push_back(blocks_[k].nodes);
      independent_.push_back(blocks_[k].held);
    }
  }
  if (!matrix_.analyse(ends_, bodies_.size())) return false;
  solution_.resize(held_.size());
  assemble(0);
  matrix_.factorise(independent_, kLeastPivot);
  has_redundant_rows_ =
      !std::ranges::equal(independent_, held_, {}, {}, [&](std::uint32_t k) { return blocks_[k].held; });
  return true;
}

// Between the ends of a step, the state is a little off the joints, and rows that are redundant do not look it.
void JointSystem::factorise() {
  assemble(0);
  used_ = independent_;
  matrix_.factorise(used_, 0);
}

void JointSystem::assemble(double softness) {
  const auto linear_product = [](const Block& p, const Block& q, double weight) {
    return (p.linear == kIdentity ? q.linear : transposed_times(p.linear, q.linear)) * weight;
  };
  for (std::size_t row = 0; row < held_.size(); ++row) {
    const Block& block = blocks_[held_[row]];
    Mat3 sum;
    double inverse_mass = 0;
    for (int end = 0; end < 2; ++end) {
      if (block.nodes[end] == kNone) continue;
      sum = sum + transposed_times(block.angular[end], block.angular[end]);
      inverse_mass += bodies_[block.nodes[end]].inverse_mass;
    }
    sum = sum + linear_product(block, block, inverse_mass);
    matrix_.diagonal(row) = softness > 0 ? sum + diagonal(Vec3{sum.x.x, sum.y.y, sum.z.z} * softness) : sum;
  }
  matrix_.clear_above();
  for (const RowCholesky::Coupling& coupling : matrix_.couplings()) {
    const Block &p = blocks_[held_[coupling.first]], &q = blocks_[held_[coupling.second]];
    const double inverse_mass = bodies_[p.nodes[coupling.first_end]].inverse_mass;
    Mat3& entry = matrix_.above(coupling.entry);
    entry = entry + transposed_times(p.angular[coupling.first_end], q.angular[coupling.second_end]) +
            linear_product(p, q, coupling.first_end == coupling.second_end ? inverse_mass : -inverse_mass);
  }
}

Vec3 JointSystem::along_rows(const Block& block, std::span<const Twist> twists) const {
  Vec3 linear, sum;
  for (int end = 0; end < 2; ++end) {
    if (block.nodes[end] == kNone) continue;
    const Twist& twist = twists[block.nodes[end]];
    linear += end == 0 ? -twist.linear : twist.linear;
    sum += transposed_times(block.angular[end], twist.angular);
  }
  return sum + transposed_times(block.linear, linear);
}

void JointSystem::push(const Block& block, const Vec3& force, std::span<Twist> twists) const {
  const Vec3 linear = block.linear * force;
  for (int end = 0; end < 2; ++end) {
    if (block.nodes[end] == kNone) continue;
    const double inverse_mass = bodies_[block.nodes[end]].inverse_mass;
    twists[block.nodes[end]].linear += linear * (end == 0 ? -inverse_mass : inverse_mass);
    twists[block.nodes[end]].angular += block.angular[end] * force;
  }
}

void JointSystem::accelerate(std::span<Twist> accelerations, double braking) {
  for (Block& block : blocks_) {
    if (block.held != 0) continue;
    if (block.law == RowLaw::kSpring) block.force.x = -block.stiffness * block.error.x - block.damping * block.speed.x;
    if (block.force.x != 0) push(block, block.force, accelerations);
  }
  for (std::size_t row = 0; row < held_.size(); ++row) {
    const Block& block = blocks_[held_[row]];
    solution_[row] = -(along_rows(block, accelerations) + block.bend + block.speed * braking);
  }
  matrix_.solve(solution_);
  for (std::size_t row = 0; row < held_.size(); ++row) {
    Block& block = blocks_[held_[row]];
    block.force = solution_[row];
    push(block, block.force, accelerations);
  }
}

void JointSystem::correct(Vec3 Block::*excess, std::span<Twist> change) {
  for (std::size_t row = 0; row < held_.size(); ++row) solution_[row] = -(blocks_[held_[row]].*excess);
  matrix_.solve(solution_);
  std::ranges::fill(change, Twist{});
  for (std::size_t row = 0; row < held_.size(); ++row) push(blocks_[held_[row]], solution_[row], change);
}

// Finds the forces of slightly soft rows that have the same effect, then twice more those for what they leave undone.
bool JointSystem::share_forces() {
  if (!has_redundant_rows_) return false;
  used_.resize(held_.size());
  assemble(kSharingSoftness);
  response_.assign(bodies_.size(), {});
  for (std::size_t row = 0; row < held_.size(); ++row) {
    Block& block = blocks_[held_[row]];
    used_[row] = block.held;
    push(block, std::exchange(block.force, {}), response_);
  }
  matrix_.factorise(used_, 0);
  for (int pass = 0; pass < 3; ++pass) {
    for (std::size_t row = 0; row < held_.size(); ++row) solution_[row] = along_rows(blocks_[held_[row]], response_);
    matrix_.solve(solution_);
    for (std::size_t row = 0; row < held_.size(); ++row) {
      blocks_[held_[row]].force += solution_[row];
      push(blocks_[held_[row]], -solution_[row], response_);
    }
  }
  return true;
}

}  // namespace kiln
