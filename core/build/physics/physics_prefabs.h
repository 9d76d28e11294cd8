// Sorts the nodes of a file with physics into bodies.
#pragma once

#include "core/build/bodies/prefabs.h"
#include "core/scene/physics_file.h"

namespace kiln {

// By node: the node of the rigid body that it is at or below, or kNone.
std::vector<std::uint32_t> carriers_in(const MeshFile& file);

// The root of the prefab that a collider belongs to.
std::uint32_t root_of(const PhysicsFile::Collider& collider, std::span<const std::uint32_t> carriers);

// Whether a bone of the node's skin moves with another body than the node does. It is then part of no prefab.
bool is_skin_of_bodies(const MeshFile& file, std::uint32_t node, std::span<const std::uint32_t> carriers);

// One for each rigid body, and for each collider, trigger or mesh that is in none. They have no settings yet. Fails if
// the file has no physics that can be read.
std::vector<Prefab> physics_prefabs(const MeshFile& file, const spec::Import& entry);

}  // namespace kiln
