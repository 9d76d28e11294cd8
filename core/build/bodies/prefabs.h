// Sorts the nodes of an import into bodies, by its rules.
#pragma once

#include "core/build/meshes/mesh_source.h"

namespace kiln {

// The nodes that make one body. Most often it is a single node, which is both the root and the only part.
struct Prefab {
  std::uint32_t root = 0;                        // gives the pivot and the name; it may have no faces
  std::vector<std::uint32_t> parts;              // are shown
  std::vector<std::uint32_t> colliders;          // collide in place of the parts, if there are any
  const spec::NodeSettings* settings = nullptr;  // its rule's, over the entry's
  spec::Origin origin;                           // of that rule, or else of the entry
};

// The settings of each of the entry's rules, with what it leaves out taken from the entry.
std::vector<spec::NodeSettings> settings_of_rules(const spec::Import& entry);

// In the order of their roots. They point into `entry` and `rule_settings`.
std::vector<Prefab> prefabs_of(const MeshFile& file, const spec::Import& entry,
                               std::span<const spec::NodeSettings> rule_settings, BuildContext& context);

// What a node stands for if its name begins with UCX_, UBX_, USP_ or UCP_, as Unreal has it.
std::optional<MeshForm> collider_form(std::string_view name);

// By node: from its frame to the file's world, at rest.
std::vector<Affine> rest_transforms(const MeshFile& file);

}  // namespace kiln
