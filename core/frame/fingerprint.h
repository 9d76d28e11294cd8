#pragma once

#include <string>

namespace kiln {

// What a bake was made from. Two bakes with equal fingerprints agree in every frame that both have. Each part is text
// that is only ever compared or shown, and is empty if it is not known. io/scene/fingerprint.h computes them.
struct Fingerprint {
  std::string inputs;    // the scene as loaded, with its meshes and its starting state
  std::string settings;  // time, solver and sleep, but not the duration or the range of frames
  std::string solver;    // the engine's version

  // Only of a golden, so that a change can be named: a line for each key or file, with a tab before its value.
  std::string recipe;

  bool operator==(const Fingerprint& other) const {
    return inputs == other.inputs && settings == other.settings && solver == other.solver;
  }
};

}  // namespace kiln
