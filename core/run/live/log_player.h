// Plays what was done to a live world again, in a bake.
#pragma once

#include "core/run/live/edit.h"
#include "core/run/ordered_scene.h"

namespace kiln {

class Run;

EditLog renumbered(EditLog log, const SceneOrder& order);

// Has the run take the log's edits as it comes to them, so that it gives the bits of the world that made the log. The
// log is in the order of names. The ordered scene is the run's own, with the log's latent bodies.
void play_log(const EditLog& log, OrderedScene& ordered, Run& run);

}  // namespace kiln
