#pragma once

#include "io/scene/read_mesh_shape.h"

namespace kiln {

// A shape of type "heightfield", as a soup of two triangles for each cell.
Shape read_height_field(const JsonValue& value, const ShapeRequest& request, SceneContext& context);

}  // namespace kiln
