// A rotation is stored as where it ends, so a reader takes the short way from one sample to the next. A body that
// turns more than half a turn in between then seems to spin slowly or backwards, and its motion blur is wrong.
#pragma once

#include <map>
#include <string_view>

#include "core/frame/shot.h"

namespace kiln {

inline constexpr std::string_view kFastTurn = "fast_turn";  // a Warning::kind

// Finds such bodies. It needs only the frames, so a bake and an export of its cache find the same.
class TurnWatch {
 public:
  explicit TurnWatch(const Shot& shot);

  // The next frame, with a warning for each body that turns too far for the first time in place of any it had. That is
  // `frame` itself, or a copy that lasts until the next call.
  const Frame& marked(const Frame& frame);

  const std::vector<Warning>& warnings() const { return warnings_; }

 private:
  enum class Seen : std::uint8_t { kAbsent, kSlow, kFast, kWarned };  // in the last sample

  const Shot& shot_;
  std::vector<Seen> seen_;               // by body
  std::map<BodyId, double> fast_spins_;  // rad/s
  Frame copy_;
  std::vector<Warning> warnings_;
};

}  // namespace kiln
