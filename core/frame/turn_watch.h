// A rotation is stored as where it ends, so a reader takes the short way from one sample to the next. A body that
// turns more than half a turn in between then seems to spin slowly or backwards, and its motion blur is wrong.
#pragma once

#include <string_view>

#include "core/frame/shot.h"

namespace kiln {

inline constexpr std::string_view kFastTurn = "fast_turn";  // a Warning::kind

// Finds such bodies. It needs only the frames, so a bake and an export of its cache find the same.
class TurnWatch {
 public:
  explicit TurnWatch(const Shot& shot);

  // Gives the next frame a warning for each body that turns too far for the first time, in place of any it had.
  void mark(Frame& frame);

  const std::vector<Warning>& warnings() const { return warnings_; }

 private:
  struct Watched {
    std::optional<double> spin;  // rad/s in the last sample, if the body was in it
    bool warned = false;
  };

  const Shot& shot_;
  std::vector<Watched> bodies_;
  std::vector<Warning> warnings_;
};

}  // namespace kiln
