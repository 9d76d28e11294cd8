// The active set. Limits, motors and friction each either hold their row or give a known force. Motion is smooth while
// none changes from one to the other.
#pragma once

#include "core/rigid/joints/joint_system.h"

namespace kiln {

// Errors and travels in a step that count as none.
struct Slop {
  double length = 0, turn = 0;

  double of(const JointSystem::Block& block) const { return block.is_turn ? turn : length; }
};

// Holds each row that is at its limit or its speed. Returns whether one of them could be unable to.
bool guess_modes(std::span<JointSystem::Block> blocks, const Slop& slop, double dt);

// Lets go of the held rows whose force is out of bounds. Returns whether there were any.
bool release_overloaded(std::span<JointSystem::Block> blocks);

// Whether no free row has passed its limit, and no slipping one has reversed.
bool free_rows_stay_free(std::span<const JointSystem::Block> blocks, const Slop& slop, double dt);

// Whether a ball slips so slowly that its friction could stop it within `dt`.
bool ball_may_stop(std::span<const JointSystem::Block> blocks, const Slop& slop, double dt);

// Whether every held row's `error` or `speed` is within the slop.
bool held_rows_meet(std::span<const JointSystem::Block> blocks, Vec3 JointSystem::Block::*excess, const Slop& slop);

}  // namespace kiln
