#pragma once

#include "core/build/materials.h"

namespace kiln {

void check_can_be_cut(const BodyDescription& whole, const spec::Origin& place, const BuildContext& context);

// The bodies that take the place of one with a "fracture". Their shapes are added to the scene. `file_pose` is that of
// its file's world in the scene's.
std::vector<BodyDescription> pieces_of(const spec::BodySettings& given, const BodyDescription& whole,
                                       const Pose& file_pose, MaterialTable& materials, BuildContext& context);

}  // namespace kiln
