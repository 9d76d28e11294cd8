// Bodies that are whole until a blow or a load cracks them. Values are in the engine's units.
#pragma once

#include <cmath>
#include <string>

#include "core/base/ids.h"

namespace kiln {

struct BrittleMaterial {
  double density = 0, youngs_modulus = 0;
  double fracture_energy = 0;  // per area of crack
  double strength = 0;         // it bears at least this tension, even if cracks then take more than that energy

  double wave_speed() const { return std::sqrt(youngs_modulus / density); }  // in a thin bar
};

struct BrittleBody {
  std::string name;  // of the body
  BrittleMaterial material;
  double spacing = 0;
  std::uint32_t most_pieces = 0;  // of one blow
  std::uint32_t inner_material = kNone;
  std::uint64_t seed = 0;
};

}  // namespace kiln
