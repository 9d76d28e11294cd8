#pragma once

#include "io/cache/point_record.h"
#include "io/export/scratch_file.h"

namespace kiln {

// Frames that wait on disk, in a cache's records. All are added, and then they are taken in the same order.
class FrameSpool {
 public:
  FrameSpool(const AtomicFile& output, const Shot& shot) : shot_(shot), scratch_(output) {}

  void add(const Frame& frame);
  Frame take();

 private:
  const Shot& shot_;
  ScratchFile scratch_;
  std::vector<std::uint64_t> ends_{0};
  std::size_t taken_ = 0;
  std::vector<BodySample> bodies_;  // of the latest frame, as are the points
  PointHistory points_;
};

}  // namespace kiln
