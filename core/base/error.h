#pragma once

#include <stdexcept>

namespace kiln {

// The user's input is at fault (exit status 2). The message names the place and the fix.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The simulation or the system failed (exit status 3).
struct RunError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace kiln
