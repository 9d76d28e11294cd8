// When each part of a scene begins to matter. Two scenes whose timelines agree up to some time are simulated to the
// same bits until shortly before it. Whatever is not known to act later counts from the start, new members too.
#pragma once

#include "core/run/bake.h"

namespace kiln {

struct Influence {
  double from = 0;          // s on the physics clock; 0 is from the start
  std::int64_t digest = 0;  // of the values that act from then

  auto operator<=>(const Influence&) const = default;
};

struct TimelineTrack {
  std::string subject;                // for messages, as in: the keys of "door"
  std::vector<Influence> influences;  // rising
};

using SceneTimeline = std::vector<TimelineTrack>;

// Of all that the inputs fingerprint covers and a frame depends on.
SceneTimeline timeline_of(const SceneDescription& scene, const RunOptions& options);

struct SceneChange {
  double from = kInfinity;  // s; infinite if no frame can differ
  std::string subject;      // or several, since a new body also renumbers what refers to the others
};

SceneChange first_change(const SceneTimeline& before, const SceneTimeline& after);

// In seconds: a run has looked at nothing that acts more than this after its own time.
double foresight_of(const SceneDescription& scene);

}  // namespace kiln
