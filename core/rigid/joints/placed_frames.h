#pragma once

#include <array>

#include "core/scene/joints.h"

namespace kiln {

// The joint's frame in the world at time 0, for either end. A gear's y axes lie toward the line between the centres.
std::array<Pose, 2> placed_frames(const JointDescription& joint);

}  // namespace kiln
