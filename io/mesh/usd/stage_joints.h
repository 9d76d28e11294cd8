// The limits and drives of UsdPhysics' joints.
#pragma once

#include "core/scene/physics_file.h"
#include "io/mesh/usd/physics_prim.h"

namespace kiln::usd {

bool is_joint(const PhysicsPrim& prim);

// All but the nodes of its ends. `kilograms` is the stage's unit of mass.
PhysicsFile::Joint joint_in(PhysicsPrim& prim, double kilograms);

}  // namespace kiln::usd
