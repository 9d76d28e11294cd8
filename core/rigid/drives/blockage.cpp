#include "core/rigid/drives/blockage.h"

#include <map>

#include "core/rigid/drives/strain.h"
#include "core/rigid/glue/glue_loads.h"
#include "core/rigid/island/joint_loads.h"
#include "core/rigid/island/joint_targets.h"

namespace kiln {
namespace {

// A drive is this many times as heavy as its island, and is blocked if it loses this share of its speed. That takes
// 3,000 times the impulse that would move the whole island, as a wedge does that shoots all of it out at 55 times the
// drive's speed. A drive in a true conflict loses half, less what other drives in series with it take.
constexpr double kDriveMasses = 1e5, kBlockedShare = 0.03;

// Shares of the fastest drive's speed. The first is well above what a drive loses in stopping a body that another one
// pushes. The second is the solver's tolerance, whose errors add up along a stack.
constexpr double kLeastSlowing = 3e-4, kBlockageTolerance = 1e-4;
constexpr double kTrustedResidual = 1e-3;
constexpr int kBlockageIterations = 50;

// A motor whose limit is under this many times its island's weight is left to reach it.
constexpr double kStrongMotor = 1000;

bool is_strong_motor(const Island& island, const IslandJoint& joint, const JointBlock& block) {
  if (!block.is_motor() || joint.state.memory.motors.is_on()) return false;
  if (block.force_limit == kInfinity) return true;
  const double weight = island_mass(island) * island.model->typical_acceleration;
  return block.force_limit > kStrongMotor * weight * (block.is_turn ? reach_of(island, joint) : 1);
}

// A dynamic body that is left out of the step is no obstacle: a load on it brings it in.
bool is_held_at_rest(const Island& island, const IslandPair& pair) {
  if (pair.fixed == nullptr) return false;
  const BodyDescription& outside = island.model->scene.bodies[pair.node_a == kNone ? pair.a : pair.b];
  return outside.type == BodyType::kDynamic || outside.release_time <= island.start;
}

// Only row x of a block can be soft. This moves another row of a link to a link of its own.
void split_off_row(Problem& rows, std::uint32_t index, int row) {
  Group group = rows.groups[index];
  const Block whole = rows.blocks[group.first];
  group.first = rows.blocks.size();
  group.link = {-group.link.radius, group.link.radius};
  group.along_axes = false;
  rows.groups.push_back(group);
  rows.resize_blocks(group.first + 1);
  rows.blocks[group.first] = {{whole.direction.column(row)},
                              {whole.angular_a.column(row)},
                              {whole.angular_b.column(row)},
                              {whole.bias[row], 0, 0}};
}

}  // namespace

Blockage find_overreach(const Island& island) {
  constexpr double kOpenJoint = 0.01;  // of its lever: five times what draft leaves
  Blockage blockage;
  const auto is_open = [&](const IslandJoint& joint) {
    return joint.error > kOpenJoint * joint.lever &&
           island.rigid_body_of(joint.node_a) != island.rigid_body_of(joint.node_b);
  };
  if (std::ranges::none_of(island.joints, is_open)) return blockage;
  for (const bool of_motors : {true, false}) {
    for (std::uint32_t j = 0; j < island.joints.size(); ++j) {
      const IslandJoint& joint = island.joints[j];
      const auto is_strong = [&](const JointBlock& block) { return is_strong_motor(island, joint, block); };
      const bool drives =
          of_motors ? std::ranges::any_of(std::span(island.joint_blocks).subspan(joint.first, joint.count), is_strong)
                    : has_keyed_end(island, joint) && !joint.state.keyed_end.is_on();
      if (drives && !joint.state.broken) blockage.joints.push_back({j, of_motors});
    }
    if (!blockage.is_clear()) break;
  }
  return blockage;
}

void BlockageTest::build(const Island& island, ContactProblem& problem, double horizon) {
  problem.choose_all(island);
  problem.build(island, [&](const IslandPair& pair, const Contact& contact) {
    if (is_held_at_rest(island, pair)) return ContactTarget::ignore(contact);
    const double room = contact.gap <= 2 * pair.state->scale.dead_band ? 0 : contact.gap / horizon;
    return ContactTarget{imposed_velocity(pair, contact) + contact.normal * room, pair.state->surface.static_friction};
  });
  problem.build_joints(island, [&](const IslandJoint& joint, std::uint32_t k) {
    const JointBlock& block = island.joint_blocks[k];
    LinkTarget target = impact_target(island, joint, k);
    if (block.along == RowLaw::kLimit && !joint.state.keyed_end.is_on()) {
      target.high = strength_left(joint, block, 0);
      target.bias.x += std::max(0.0, block.error.x) / horizon;
    }
    if (block.along == RowLaw::kServo) target.bias.x += block.error.x / island.model->step;
    if (is_strong_motor(island, joint, block)) {
      target.low = -kInfinity;
      target.high = kInfinity;
    }
    return target;
  });
  problem.rows().expand_contacts();
}

void BlockageTest::soften_contacts(const Island& island, ContactProblem& problem) {
  for (std::uint32_t g = 0; g < problem.pairs().size(); ++g) {
    const IslandPair& pair = island.pairs[problem.pairs()[g]];
    const auto moves = [&](const Contact& contact) { return imposed_velocity(pair, contact) != Vec3{}; };
    if (pair.fixed == nullptr || std::ranges::none_of(pair.contacts(), moves)) continue;
    Group& group = problem.rows().groups[g];
    group.link.compliance = compliance_;
    std::uint32_t block = group.first;
    for (const Contact& contact : pair.contacts()) {
      const Vec3 imposed = imposed_velocity(pair, contact);
      fastest_ = std::max(fastest_, length(imposed));
      drives_.push_back(
          {Kind::kContact, problem.pairs()[g], block++, 1, 1, std::max(0.0, -dot(imposed, contact.normal))});
    }
  }
}

void BlockageTest::soften_joint(const Island& island, std::uint32_t index, std::uint32_t first_group, Problem& rows) {
  const IslandJoint& joint = island.joints[index];
  const bool is_keyed = has_keyed_end(island, joint) && carrier_of(island, joint) == kNone;
  for (std::uint32_t k = 0; k < joint.count; ++k) {
    const JointBlock& block = island.joint_blocks[joint.first + k];
    const bool is_motor = is_strong_motor(island, joint, block);
    if (!is_motor && !is_keyed) continue;
    const double scale = block.is_turn ? reach_of(island, joint) / joint.lever : 1;
    const auto soften = [&](Group& group, double rate) {
      if (group.link.low == group.link.high) return;
      group.link.compliance = compliance_ / square(scale);
      const double speed = std::abs(rate) * (block.is_turn ? joint.lever : 1) * scale;
      fastest_ = std::max(fastest_, speed);
      drives_.push_back({is_motor ? Kind::kMotor : Kind::kKeyedEnd, index, group.first, 1, scale, speed});
    };
    const std::uint32_t g = first_group + k;
    soften(rows.groups[g], block.rate.x + (block.along == RowLaw::kServo ? block.error.x / island.model->step : 0));
    for (int row = 1; row < 3 && rows.groups[g].link.radius > 0; ++row) {
      split_off_row(rows, g, row);
      soften(rows.groups.back(), block.rate[row]);
    }
    rows.groups[g].link.radius = 0;
  }
}

bool BlockageTest::is_blocked(const Drive& drive) const {
  return drive.slowing > kBlockedShare * drive.speed + kLeastSlowing * fastest_;
}

// Returns whether that has settled the question.
bool BlockageTest::solve(Problem& rows) {
  rows.speed = fastest_;
  rows.free_velocities.assign(rows.nodes.size(), {});
  rows.velocities = rows.free_velocities;
  newton_.prepare(rows);
  const NewtonResult result = newton_.solve(rows, kBlockageIterations, kBlockageTolerance, kInfinity);
  for (Drive& drive : drives_) {
    double impulse = 0;
    for (const Block& block : rows.blocks.subspan(drive.block, drive.block_count)) impulse += block.impulse.x;
    drive.slowing = std::abs(impulse) * compliance_ / drive.scale;
  }
  return result.residual.value <= kTrustedResidual ||
         std::ranges::any_of(drives_, [&](const Drive& drive) { return is_blocked(drive); });
}

// Coulomb's law is not convex, and Newton's method can lose its way in a heap that jams. So each contact is replaced by
// four frictionless ones along the edges of its friction cone. That is convex, and errs only in that what slides must
// also part, which blocks a body in a slot that it fits exactly.
void BlockageTest::relax_friction(Problem& rows) {
  constexpr std::uint32_t kEdges = 4;
  std::vector<Block> relaxed;
  std::vector<std::uint32_t> new_index(rows.blocks.size());
  for (Group& group : rows.groups) {
    const auto first = static_cast<std::uint32_t>(relaxed.size());
    for (std::uint32_t i = group.first; i < group.first + group.count; ++i) {
      Block block = rows.blocks[i];
      block.impulse = {};
      new_index[i] = relaxed.size();
      if (group.kind == GroupKind::kLink) {
        relaxed.push_back(block);
        continue;
      }
      for (const Vec3& across : {kUnitY, -kUnitY, kUnitZ, -kUnitZ}) {
        const Vec3 edge = kUnitX + across * block.friction;
        relaxed.push_back({{block.direction * edge},
                           {block.angular_a * edge},
                           {block.angular_b * edge},
                           {dot(block.bias, edge), 0, 0}});
      }
    }
    group.first = first;
    group.count = relaxed.size() - first;
  }
  for (Drive& drive : drives_) {
    drive.block = new_index[drive.block];
    drive.block_count = drive.kind == Kind::kContact ? kEdges : 1;
  }
  rows.resize_blocks(relaxed.size());
  std::ranges::copy(relaxed, rows.blocks.begin());
}

// The immovable body that is pressed hardest.
BodyId BlockageTest::obstacle_in(const Island& island, ContactProblem& problem) const {
  const Problem& rows = problem.rows();
  BodyId obstacle = kNone;
  double hardest = kLeastSlowing * fastest_ / compliance_;
  for (std::uint32_t g = 0; g < problem.pairs().size(); ++g) {
    const IslandPair& pair = island.pairs[problem.pairs()[g]];
    double impulse = 0;
    for (const Block& block : rows.blocks.subspan(rows.groups[g].first, rows.groups[g].count))
      impulse += block.impulse.x;
    if (pair.fixed == nullptr || impulse <= hardest) continue;
    hardest = impulse;
    obstacle = pair.node_a == kNone ? pair.a : pair.b;
  }
  return obstacle;
}

// A motor is the first to give, as nothing shows of that but the stall. Of the keyframed bodies in a conflict, it is
// those that push that give, and not one that only carries.
void BlockageTest::choose(const Island& island, ContactProblem& problem) {
  std::map<std::pair<Kind, std::uint32_t>, double> losses;  // of momentum times speed, by pair or joint
  bool has_motor = false;
  for (const Drive& drive : drives_) {
    if (!is_blocked(drive)) continue;
    double& loss = losses[{drive.kind, drive.owner}];
    loss = std::max(loss, drive.slowing * (drive.speed + kLeastSlowing * fastest_));
    has_motor = has_motor || drive.kind == Kind::kMotor;
  }
  if (losses.empty()) return;
  std::erase_if(losses, [&](const auto& entry) { return has_motor && entry.first.first != Kind::kMotor; });
  double greatest = 0;
  for (const auto& [drive, loss] : losses) greatest = std::max(greatest, loss);
  const BodyId obstacle = obstacle_in(island, problem);
  for (const auto& [drive, loss] : losses) {
    const auto [kind, owner] = drive;
    if (loss < greatest / 10) continue;
    if (kind == Kind::kContact) {
      blockage_.pairs.push_back(owner);
    } else {
      blockage_.joints.push_back({owner, kind == Kind::kMotor, obstacle});
    }
  }
}

bool BlockageTest::force_glue(Island& island, ContactProblem& problem) {
  const Problem& rows = problem.rows();
  PieceLoads loads(island);
  for (std::uint32_t g = 0; g < problem.pairs().size(); ++g) {
    const IslandPair& pair = island.pairs[problem.pairs()[g]];
    const Group& group = rows.groups[g];
    for (std::uint32_t k = 0; k < group.count; ++k) {
      const Block& block = rows.blocks[group.first + k];
      if (block.impulse.x <= 0) continue;
      loads.add(pair, pair.contacts()[k * pair.contact_count / group.count],
                block.direction * block.impulse / kLoadSmoothing);
    }
  }
  return raise_loads(island, loads.all(), true).splits;
}

const Blockage& BlockageTest::run(const Island& island, ContactProblem& problem, double horizon) {
  blockage_ = {};
  drives_.clear();
  fastest_ = 0;
  compliance_ = 1 / (kDriveMasses * island_mass(island));
  build(island, problem, horizon);
  soften_contacts(island, problem);
  Problem& rows = problem.rows();
  auto first_group = static_cast<std::uint32_t>(problem.pairs().size());
  for (const std::uint32_t joint : problem.joints()) {
    soften_joint(island, joint, first_group, rows);
    first_group += island.joints[joint].count;
  }
  if (fastest_ == 0) return blockage_;

  if (!solve(rows)) {
    relax_friction(rows);
    solve(rows);
  }
  choose(island, problem);
  return blockage_;
}

}  // namespace kiln
