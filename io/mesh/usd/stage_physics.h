// UsdPhysics, with the few settings of PhysX and Newton that decide what collides or falls.
#pragma once

#include "core/scene/mesh_file.h"
#include "io/usd/reply.h"

namespace kiln::usd {

// Null if `given` is. `model` has the stage's nodes and clips. A fault is kept in the result.
std::shared_ptr<const PhysicsFile> physics_in(const Reply& given, const MeshFile& model);

}  // namespace kiln::usd
