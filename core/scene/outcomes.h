// What a scene says must come of it. Outcomes change nothing that is simulated, and suit shots so chaotic that any
// change moves every body.
#pragma once

#include "core/scene/keywords.h"

namespace kiln {

enum class OutcomeType : std::uint8_t { kAsleep, kNoneLost, kOverlap, kEndsIn, kTarget };
KILN_WORDS(OutcomeType, "asleep", "none_lost", "overlap", "ends_in", "target")

struct WantedOutcome {
  OutcomeType type = OutcomeType::kAsleep;
  std::string claim;           // "all asleep by 5 s"
  std::vector<BodyId> bodies;  // by rising id
  double by = kInfinity;       // s on the physics clock
  double under = 0;            // a depth of overlap
  Region region;

  bool is_about_all() const { return claim.starts_with("all "); }  // a name would be in quotes
};

}  // namespace kiln
