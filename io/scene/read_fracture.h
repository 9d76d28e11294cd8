#pragma once

#include "io/scene/read_materials.h"

namespace kiln {

// The pieces that take the place of a body with the key "fracture". Their shapes are added to the scene. `value` is the
// body's entry, and `file_pose` that of its file's world in the scene's.
std::vector<BodyDescription> read_fracture(const JsonValue& value, const BodyDescription& whole, const Pose& file_pose,
                                           MaterialTable& materials, SceneContext& context);

}  // namespace kiln
