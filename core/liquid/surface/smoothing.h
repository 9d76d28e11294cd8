#pragma once

#include "core/geometry/triangle_mesh.h"
#include "core/liquid/surface/wall_planes.h"

namespace kiln::liquid {

// Takes the particles' bumps out of a closed mesh, and leaves its edges, sheets and drops. Then it moves what is not on
// a wall along its normals, by a small part of a spacing, until it holds the volume.
void smooth_to_volume(TriangleMesh& mesh, double volume, double spacing, const WallPlanes& walls);

}  // namespace kiln::liquid
