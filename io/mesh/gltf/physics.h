// KHR_physics_rigid_bodies, with the shapes of KHR_implicit_shapes. Both are drafts.
#pragma once

#include "io/mesh/gltf/collider_meshes.h"
#include "io/mesh/gltf/hierarchy.h"

namespace kiln::gltf {

inline constexpr std::string_view kRigidBodies = "KHR_physics_rigid_bodies";

// Null if no node of the scene has physics. `model` has the file's nodes and clips. A fault is kept in the result.
std::shared_ptr<const PhysicsFile> read_physics(std::string json, const std::filesystem::path& file,
                                                const Hierarchy& hierarchy, const MeshFile& model,
                                                ColliderMeshes& meshes);

}  // namespace kiln::gltf
