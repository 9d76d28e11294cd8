#include "io/mesh/gltf/collider_meshes.h"

#include "io/mesh/gltf/node_transform.h"
#include "io/mesh/gltf/schema.h"
#include "io/mesh/gltf/surfaces.h"

namespace kiln::gltf {

ColliderMeshes::ColliderMeshes(Asset& asset, Looks& looks, MeshFile& result)
    : asset_(asset), looks_(looks), result_(result), is_pooled_(pooled_accessors(asset.model())) {
  for (const MeshFile::Node& node : result.nodes) {
    if (!node.surfaces.empty()) by_mesh_[asset.model().nodes[node.index_in_file].mesh] = node.surfaces[0];
  }
}

std::uint32_t ColliderMeshes::surface_of(int root) {
  const std::vector<tinygltf::Node>& nodes = asset_.model().nodes;
  if (nodes[root].children.empty()) return own_surface(root);
  const auto [entry, is_new] = by_root_.try_emplace(root, kNone);
  if (!is_new) return entry->second;
  std::vector<std::pair<std::uint32_t, Affine>> parts;
  for (std::vector<std::pair<int, Affine>> open{{root, {}}}; !open.empty();) {
    const auto [node, transform] = open.back();
    open.pop_back();
    if (const std::uint32_t own = own_surface(node); own != kNone) parts.emplace_back(own, transform);
    for (const int child : nodes[node].children) open.emplace_back(child, transform * rest_of(nodes[child]));
  }
  if (parts.size() == 1 && own_surface(root) != kNone) return entry->second = parts[0].first;
  RenderMesh whole;
  for (const auto& [surface, transform] : parts) {
    const RenderMesh& mesh = *result_.surfaces[surface].mesh;
    asset_.reserve(1.0 * mesh.corners.size() * sizeof(Vec3), place_of("nodes", root));
    append(whole, transformed(mesh, transform));
  }
  return entry->second = add(std::move(whole));
}

std::uint32_t ColliderMeshes::add(RenderMesh mesh) {
  if (mesh.triangles.empty()) return kNone;
  result_.surfaces.push_back({.mesh = std::make_shared<const RenderMesh>(std::move(mesh))});
  return result_.surfaces.size() - 1;
}

std::uint32_t ColliderMeshes::own_surface(int node) {
  nodes_.insert(node);
  const int mesh = asset_.model().nodes[node].mesh;
  const auto [entry, is_new] = by_mesh_.try_emplace(mesh, kNone);
  if (!is_new || mesh < 0) return entry->second;
  Primitives primitives = read_primitives(asset_, mesh, is_pooled_);
  return entry->second = primitives.parts.empty() ? kNone : add(render_mesh_from(asset_, primitives, looks_));
}

}  // namespace kiln::gltf
