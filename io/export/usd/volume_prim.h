#pragma once

#include "io/export/usd/usd_stage.h"

namespace kiln {

// The Volume that refers to the command's first .vdb output, if it has one.
class VolumePrim {
 public:
  VolumePrim(const AtomicFile& layer, const Shot& shot, const ExportOptions& options);

  void add(const Frame& frame);
  void write(UsdStage& stage) const;  // directly under the root prim

 private:
  std::vector<std::string> assets_, extents_;  // by sample
};

}  // namespace kiln
