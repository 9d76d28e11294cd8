// Bodies and shapes that a program brings to a running world. The scene's own builder makes them, from its own keys.
#pragma once

#include "io/jobs/inputs.h"

namespace kiln {

struct AddedBody {
  std::string json;                 // as it was given
  std::string digest;               // of what was built, with any mesh
  SceneDescription part;            // has just this body
  std::vector<std::string> groups;  // the scene's, and those of the added bodies up to this one
  std::vector<std::filesystem::path> files;

  const std::string& name() const { return part.bodies.front().name; }
};

// These throw InputError.
AddedBody build_added_body(const std::string& json, const Inputs& inputs, std::span<const AddedBody> earlier);
SceneDescription build_lone_shape(const std::string& json, const Inputs& inputs);  // that of its only body

}  // namespace kiln
