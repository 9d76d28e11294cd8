#pragma once

#include "core/geometry/shape.h"

namespace kiln {

std::vector<Vec3> vertices_at(const MeshAnimation& animation, double time);

}  // namespace kiln
