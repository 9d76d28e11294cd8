// Targets and replays as their author states them. See key.h.
#pragma once

#include "core/scene/spec/common.h"

namespace kiln::spec {

struct Target {
  KILN_OBJECT("Target", "Where a body must be. Give a `position`, a `rotation` or `top`, or a position with either.");
  KILN_KEY(Name, body, kRequired, "A body that is dynamic by then");
  KILN_KEY(Moment, time, kRequired, kTimeRange, kSeconds, "When it must be there");
  Placement placement;
  KILN_KEY(bool, any_height, Default{false}, "Only the spot on the floor counts, whichever face it lies on");
  KILN_KEY(Vec3, top, "A direction along the body's own axes that must point up, as that of a die's six");
  KILN_KEY(double, within, kPositive, kLength, Otherwise{"2% of the body's size"}, "How near to `position` is enough");
  KILN_KEY(double, within_degrees, Range{0.01, 180}, kDegrees, Default{5}, "The same for `rotation` or `top`");
  KILN_KEY(double, leeway, Range{0.001, 1}, Default{0.25},
           "The largest change to its start or to an impact, as a share of the speed. More may show");
};

struct Replay {
  KILN_OBJECT("Replay", "Bodies that move as in an earlier bake. For a body that two name, the later one counts.");
  KILN_KEY(FilePath, cache, kRequired, "A `.kiln` file, relative to the scene");
  KILN_KEY(Names, bodies, Alias{"body"}, Otherwise{"all that the cache has"}, "By name or pattern");
  KILN_KEY(Moment, until, kTimeRange, kSeconds, Otherwise{"the end"}, "From then on they are simulated anew");
};

}  // namespace kiln::spec
