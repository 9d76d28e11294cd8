// Whether one shape lies within another, judged by its farthest points in 26 directions.
#pragma once

#include <map>

#include "core/geometry/shape.h"
#include "core/mesh/surface_index.h"

namespace kiln {

std::vector<Vec3> outline_points(const Shape& shape);

// Keeps an index of each mesh that it is asked about. The meshes must outlive it.
class Containment {
 public:
  // The point is in the frame of the part's shape. A soup holds nothing.
  bool holds(const Part& part, const Vec3& point);

 private:
  std::map<const TriangleMesh*, SurfaceIndex> indices_;
};

}  // namespace kiln
