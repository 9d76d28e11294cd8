// What kiln-vdb.so offers. It is the only part of kiln that links OpenVDB, whose loading would slow every command.
#pragma once

#include <string>

#include "core/frame/air.h"

namespace kiln {

struct VolumeFrame {
  const AirSample* air = nullptr;
  double air_temperature = 0;  // K
  double time_scale = 1;
  double frame = 0;
  std::string units, up;
};

// Gives the bytes of a .vdb file, with a random UUID.
extern "C" void kiln_encode_vdb(const VolumeFrame& frame, std::string& bytes);

}  // namespace kiln
