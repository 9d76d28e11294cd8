#pragma once

#include "core/mesh/surface_index.h"

namespace kiln {

struct SurfaceSample {
  Vec3 point, normal;
};

struct SurfaceSamples {
  std::vector<SurfaceSample> outer;
  bool some_hidden = false;  // inside another shell, and so left out
};

// Points all over a closed surface, about `spacing` apart whatever the size of its triangles.
SurfaceSamples sample_surface(const TriangleMesh& surface, const SurfaceIndex& index, double spacing);

}  // namespace kiln
