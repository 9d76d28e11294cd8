#pragma once

#include <filesystem>

#include "core/frame/shot.h"
#include "io/kiln_vdb/encoder.h"

namespace kiln {

// Turns the air of frames into .vdb files.
class VdbEncoder {
 public:
  // Loads OpenVDB. Throws InputError, which names `output`, if it cannot.
  explicit VdbEncoder(const std::filesystem::path& output);

  std::string file_of(const Shot& shot, const Frame& frame) const;

 private:
  decltype(&kiln_encode_vdb) encode_ = nullptr;
};

}  // namespace kiln
