// What a scene replays of an earlier bake. Its ids are the scene's.
#pragma once

#include "core/frame/shot.h"

namespace kiln {

struct ReplayedBody {
  struct Change {
    std::uint32_t sample = 0;
    BodySample body;
  };

  BodyId body = kNone;
  double until = kInfinity;  // s on the physics clock; from then on it is simulated
  ShotBody as_baked;
  std::vector<Change> changes;  // the first sample, and each that differs from the one before

  const BodySample& at(std::uint32_t sample) const {
    return std::prev(std::ranges::upper_bound(changes, sample, {}, &Change::sample))->body;
  }
};

struct Take {
  std::vector<double> times;         // of its samples, on the physics clock
  std::vector<ReplayedBody> tracks;  // by rising body
  std::vector<Event> events;         // those between its tracks and scenery, by time
};

}  // namespace kiln
