// The instruction sets that the *_lanes.cpp files are compiled for. All give the same bits, and the best is the
// default.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiln {

// Those that this CPU has, best first, in lower case.
std::vector<std::string> simd_targets();

// For the whole process, and only while nothing is being simulated. Returns false if `name` is not among them.
bool use_simd_target(std::string_view name);

std::string simd_target_in_use();

}  // namespace kiln
