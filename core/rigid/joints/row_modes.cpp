#include "core/rigid/joints/row_modes.h"

namespace kiln {

bool guess_modes(std::span<JointSystem::Block> blocks, const Slop& slop, double dt) {
  bool may_give = false;
  for (JointSystem::Block& block : blocks) {
    if (block.law == RowLaw::kLock || block.law == RowLaw::kSpring || block.held > 1) continue;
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
  for (JointSystem::Block& block : blocks) {
    if (block.held != 1 || block.law == RowLaw::kLock) continue;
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

bool held_rows_meet(std::span<const JointSystem::Block> blocks, Vec3 JointSystem::Block::*excess, const Slop& slop) {
  return std::ranges::all_of(blocks, [&](const JointSystem::Block& block) {
    return block.held == 0 || length_squared(block.*excess) <= square(slop.of(block));
  });
}

}  // namespace kiln
