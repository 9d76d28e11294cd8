#pragma once

#include "io/export/gltf/glb_file.h"
#include "io/export/points/deformable_mesh.h"
#include "io/export/y_up_metres.h"

namespace kiln {

// A primitive that lacks its material: the deformable at the first key, and a morph target for each key.
JsonLine add_morphing_primitive(GlbFile& glb, DeformableMesh mesh, const std::vector<std::size_t>& keys,
                                const ToYUpMetres& convert);

}  // namespace kiln
