#include "core/build/physics/physics_prefabs.h"

#include "core/build/characters/figure.h"

namespace kiln {

std::vector<std::uint32_t> carriers_in(const MeshFile& file) {
  std::vector<std::uint32_t> carriers(file.nodes.size(), kNone);
  for (const PhysicsFile::Body& body : file.physics->bodies) carriers[body.node] = body.node;
  for (std::uint32_t node = 1; node < carriers.size(); ++node) {
    if (carriers[node] == kNone) carriers[node] = carriers[file.nodes[node].parent];
  }
  return carriers;
}

std::uint32_t root_of(const PhysicsFile::Collider& collider, std::span<const std::uint32_t> carriers) {
  if (carriers[collider.node] != kNone) return carriers[collider.node];
  return collider.trigger != kNone ? collider.trigger : collider.node;
}

bool is_skin_of_bodies(const MeshFile& file, std::uint32_t node, std::span<const std::uint32_t> carriers) {
  const std::vector<std::uint32_t> bones = bones_of(file, {&node, 1});
  return std::ranges::any_of(bones, [&](std::uint32_t bone) { return carriers[bone] != kNone; }) &&
         std::ranges::any_of(bones, [&](std::uint32_t bone) { return carriers[bone] != carriers[node]; });
}

std::vector<Prefab> physics_prefabs(const MeshFile& file, const spec::Import& entry) {
  if (!file.physics) {
    entry.physics.fail(entry.file->text +
                       R"( has neither UsdPhysics nor KHR_physics_rigid_bodies; export it with its physics, )"
                       R"(or put it in a scene as {"import": ...} to make a body of each mesh)");
  }
  if (!file.physics->fault.empty()) entry.file.fail(file.physics->fault);

  const std::vector<std::uint32_t> carriers = carriers_in(file);
  std::map<std::uint32_t, Prefab> by_root;
  for (const PhysicsFile::Body& body : file.physics->bodies) by_root.try_emplace(body.node);
  for (const PhysicsFile::Collider& collider : file.physics->colliders)
    by_root.try_emplace(root_of(collider, carriers));
  for (const std::uint32_t node : mesh_nodes(file)) {
    if (!is_skin_of_bodies(file, node, carriers))
      by_root[carriers[node] != kNone ? carriers[node] : node].parts.push_back(node);
  }
  std::vector<Prefab> prefabs;
  prefabs.reserve(by_root.size());
  for (auto& [root, prefab] : by_root) prefabs.emplace_back(std::move(prefab)).root = root;
  return prefabs;
}

}  // namespace kiln
