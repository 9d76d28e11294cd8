#pragma once

#include "core/geometry/shape.h"

namespace kiln {

// The surface that water can touch, as one connected mesh for each connected solid. Parts and shells that touch are
// sealed to each other, and a soup has a front and a back.
TriangleMesh sealed_surface(const Shape& shape);

// For each vertex, a unit direction that leads out of all the triangles around it, where there is one.
std::vector<Vec3> outward_directions(const TriangleMesh& mesh);

}  // namespace kiln
