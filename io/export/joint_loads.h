#pragma once

#include "io/export/formats.h"

namespace kiln {

// The formats that list the force and torque in each joint, frame by frame.
std::span<const Format> joint_load_formats();

}  // namespace kiln
