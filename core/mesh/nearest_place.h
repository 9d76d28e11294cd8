#pragma once

#include "core/base/ids.h"
#include "core/mesh/surface_index.h"

namespace kiln {

struct NearestPlace {
  std::uint32_t triangle = kNone;
  Vec3 weights;  // of its corners
  double distance = kInfinity;
};

// From 0 to 1: how far along the segment its nearest point to `point` is.
double nearest_share(const Vec3& from, const Vec3& to, const Vec3& point);

// The mesh must have a triangle. Of equally near ones, it is on the first.
NearestPlace nearest_place(const TriangleMesh& mesh, const SurfaceIndex& index, const Vec3& point);

}  // namespace kiln
