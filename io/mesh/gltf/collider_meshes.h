// The meshes that colliders are made of. Their nodes are often in no scene.
#pragma once

#include <set>

#include "io/mesh/gltf/looks.h"

namespace kiln::gltf {

class ColliderMeshes {
 public:
  // `result` has the surfaces of the scene's nodes, which colliders share.
  ColliderMeshes(Asset& asset, Looks& looks, MeshFile& result);

  // The surface that has the meshes of one of the file's nodes and of those below it, in that node's frame; or kNone if
  // they have no faces.
  std::uint32_t surface_of(int root);

  const std::set<int>& nodes() const { return nodes_; }  // that were used

 private:
  std::uint32_t add(RenderMesh mesh);
  std::uint32_t own_surface(int node);

  Asset& asset_;
  Looks& looks_;
  MeshFile& result_;
  std::vector<bool> is_pooled_;
  std::map<int, std::uint32_t> by_mesh_, by_root_;
  std::set<int> nodes_;
};

}  // namespace kiln::gltf
