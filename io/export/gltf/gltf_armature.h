// A character's skeleton as glTF nodes, with their animation.
#pragma once

#include <functional>

#include "io/export/character_motion.h"
#include "io/export/gltf/glb_file.h"
#include "io/export/y_up_metres.h"

namespace kiln {

// Takes a node, the path of what it animates, and an accessor with a value for each sample.
using AddChannel = std::function<void(std::uint32_t node, const char* path, std::uint32_t values)>;

struct GltfArmature {
  JsonLine skin;
  JsonList tops;  // the nodes of the bones that have no parent
};

GltfArmature add_bones(const CharacterMotion& motion, const ToYUpMetres& convert, GlbFile& glb, JsonList& nodes,
                       const AddChannel& add_channel);

void append_columns(const Affine& transform, std::vector<float>& floats);  // as a matrix of 4 by 4

// `origin` is that of its parent, in glTF's axes and unit.
JsonLine placed_node(const std::string& name, const ScaledPose& place, const ToYUpMetres& convert,
                     const Vec3& origin = {});

}  // namespace kiln
