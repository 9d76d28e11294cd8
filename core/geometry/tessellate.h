// Shapes as triangles to look at. Collision never uses these.
#pragma once

#include "core/geometry/shape.h"

namespace kiln {

struct TessellationDetail {
  int segments = 48;           // around a round shape; a multiple of 4, so that its bounds are exact
  double plane_half_size = 1;  // a plane becomes a square
};

struct Tessellation {
  TriangleMesh mesh;                 // in the frame of the body's pivot; the triangles of a part share their vertices
  std::vector<Vec3> corner_normals;  // unit; three for each triangle
  bool two_sided = false;            // some part has no inside
  InnerFaces inner;                  // of the last part
};

Tessellation tessellate(const Shape& shape, const TessellationDetail& detail = {});

// The same surface as graphics cards want it, with one normal for each vertex.
struct ShadedMesh {
  TriangleMesh mesh;
  std::vector<Vec3> normals;
};

ShadedMesh split_at_creases(const Tessellation& surface);

}  // namespace kiln
