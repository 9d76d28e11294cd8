#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/math/vec3.h"

namespace kiln {

using Triangle = std::array<std::uint32_t, 3>;

// Triangles wind counter-clockwise seen from outside.
struct TriangleMesh {
  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
};

}  // namespace kiln
