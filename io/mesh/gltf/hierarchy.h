// A glTF's nodes, without their meshes.
#pragma once

#include <set>

#include "io/mesh/gltf/asset.h"

namespace kiln::gltf {

struct Hierarchy {
  std::vector<std::uint32_t> nodes;  // the MeshFile's node for each of the file's, or kNone
  std::size_t shown = 0;             // so many of the MeshFile's nodes are the scene's. The rest only carry skins.
};

Hierarchy add_nodes(Asset& asset, MeshFile& result);

// Of the meshes that are left out. `colliders` are the nodes whose meshes serve as those.
void note_other_scenes(Asset& asset, const Hierarchy& hierarchy, const std::set<int>& colliders);

// If the node has GPU instances, each becomes a child of it, and they take over its surfaces.
void add_instances(Asset& asset, std::uint32_t node, MeshFile& result);

}  // namespace kiln::gltf
