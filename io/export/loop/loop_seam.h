#pragma once

#include <string>

namespace kiln {

// The farthest that any point of a body or a deformable is in a loop's tail from its place in the head.
struct LoopSeam {
  double distance = 0;  // in the scene's unit
  std::string name;     // empty if there is no distance
  double frame = 0;     // of the loop
};

}  // namespace kiln
