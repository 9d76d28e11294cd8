#pragma once

#include "core/scene/mesh_file.h"
#include "io/usd/reply.h"

namespace kiln::usd {

struct ImplicitShape {
  RenderMesh mesh;  // has no faces if the shape has no size
  std::optional<MeshForm> form;
};

// A Cube, Sphere, Cylinder, Capsule, Cone or Plane.
ImplicitShape implicit_shape_of(const Reply& shape);

}  // namespace kiln::usd
