// A bake arrives frame by frame, and USD and glTF are laid out body by body. This turns one order into the other
// in bounded memory.
#pragma once

#include <vector>

#include "core/frame/frame.h"
#include "io/export/scratch_file.h"

namespace kiln {

// One body in every sample of a shot.
using Track = std::vector<BodySample>;

class TrackSpool {
 public:
  // `capacity` is the number of body samples that are held in memory before they go to disk.
  TrackSpool(const AtomicFile& output, std::size_t bodies, std::size_t capacity = 500'000);

  void add(const std::vector<BodySample>& bodies);
  Track track(std::size_t body);

 private:
  // Only changes are kept, so a body at rest costs nothing.
  struct Change {
    std::uint64_t sample = 0;
    BodySample state;
  };
  // Some of one body's changes on disk. After them comes the Run of those before.
  struct Run {
    std::uint64_t offset = 0, count = 0;
  };
  struct Body {
    BodySample latest;
    std::vector<Change> held;
    Run last_run;
  };

  void flush();

  ScratchFile scratch_;
  std::vector<Body> bodies_;
  std::size_t capacity_, held_ = 0, samples_ = 0;
};

}  // namespace kiln
