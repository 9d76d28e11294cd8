#include "core/rigid/joints/row_modes.h"

namespace kiln {
namespace {

bool is_ball_friction(const JointSystem::Block& block) {
  return block.law == RowLaw::kAlongSlip || block.law == RowLaw::kAcrossSlip;
}

// The three blocks of a ball's friction hold or slip together. Returns whether they hold.
bool guess_ball_mode(std::span<JointSystem::Block> ball, const Slop& slop, double dt) {
  const bool holds = length(JointSystem::of_ball(ball, &JointSystem::Block::speed)) * dt <= slop.turn;
  for (JointSystem::Block& block : ball) {
    block.held = holds ? 1 : 0;
    block.force = {};
  }
  return holds;
}

bool release_overloaded_ball(std::span<JointSystem::Block> ball) {
  const double torque = length(JointSystem::of_ball(ball, &JointSystem::Block::force));
  if (ball[0].held == 0 || torque <= ball[0].force_limit) return false;
  for (JointSystem::Block& block : ball) {
    block.force.x *= block.force_limit / torque;
    block.held = 0;
  }
  return true;
}

}  // namespace

bool guess_modes(std::span<JointSystem::Block> blocks, const Slop& slop, double dt) {
  bool may_give = false;
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    JointSystem::Block& block = blocks[k];
    if (block.law == RowLaw::kAlongSlip && guess_ball_mode(blocks.subspan(k, 3), slop, dt)) may_give = true;
    if (block.law == RowLaw::kLock || block.law == RowLaw::kSpring || block.held > 1 || is_ball_friction(block))
      continue;
    const bool is_still = std::abs(block.speed.x) * dt <= slop.of(block);
    const bool is_motor = block.law == RowLaw::kSpeed || block.law == RowLaw::kServo;
    const bool cannot_give = is_motor && block.force_limit == kInfinity;
    const bool holds =
        cannot_give || (is_still && (is_motor || (block.law == RowLaw::kLimit && block.error.x <= slop.of(block))));
    block.held = holds ? 1 : 0;
    block.force = {is_motor && !holds ? std::copysign(block.force_limit, -block.speed.x) : 0, 0, 0};
    may_give = may_give || (holds && !cannot_give);
  }
  return may_give;
}

bool release_overloaded(std::span<JointSystem::Block> blocks) {
  bool released = false;
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    JointSystem::Block& block = blocks[k];
    if (block.law == RowLaw::kAlongSlip && release_overloaded_ball(blocks.subspan(k, 3))) released = true;
    if (block.held != 1 || block.law == RowLaw::kLock || is_ball_friction(block)) continue;
    const double force =
        std::clamp(block.force.x, block.law == RowLaw::kLimit ? 0 : -block.force_limit, block.force_limit);
    if (force == block.force.x) continue;
    block.force.x = force;
    block.held = 0;
    released = true;
  }
  return released;
}

bool free_rows_stay_free(std::span<const JointSystem::Block> blocks, const Slop& slop, double dt) {
  return std::ranges::none_of(blocks, [&](const JointSystem::Block& block) {
    if (block.held != 0) return false;
    if (block.law == RowLaw::kLimit) return block.error.x < -slop.of(block);
    return block.law == RowLaw::kSpeed && block.force.x * block.speed.x > 0 &&
           std::abs(block.speed.x) * dt > slop.of(block);
  });
}

bool ball_may_stop(std::span<const JointSystem::Block> blocks, const Slop& slop, double dt) {
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    if (blocks[k].law != RowLaw::kAlongSlip) continue;
    const double slip = length(JointSystem::of_ball(blocks.subspan(k, 3), &JointSystem::Block::speed));
    if (slip * dt > slop.turn && slip < blocks[k].force_limit * JointSystem::mobility(blocks[k]) * dt) return true;
  }
  return false;
}

bool held_rows_meet(std::span<const JointSystem::Block> blocks, Vec3 JointSystem::Block::*excess, const Slop& slop) {
  return std::ranges::all_of(blocks, [&](const JointSystem::Block& block) {
    return block.held == 0 || length_squared(block.*excess) <= square(slop.of(block));
  });
}

}  // namespace kiln
