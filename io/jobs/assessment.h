// Whether a bake can be trusted, in words for an artist.
#pragma once

#include "io/jobs/report_file.h"

namespace kiln {

struct Assessment {
  bool is_trusted = true;
  std::string text;  // if it is not: where to look, and what to do
};

// It goes by what can be seen or was warned of. A residual counts only if it is gross, since what a smaller one does
// shows as overlap.
Assessment assess(const RunRecord& record, const SceneDescription& scene);

}  // namespace kiln
