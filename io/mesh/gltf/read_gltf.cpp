#include "io/mesh/gltf/read_gltf.h"

#include "core/base/error.h"
#include "io/mesh/assimp/read_with_assimp.h"
#include "io/mesh/gltf/clips.h"
#include "io/mesh/gltf/hierarchy.h"
#include "io/mesh/gltf/node_transform.h"
#include "io/mesh/gltf/physics.h"
#include "io/mesh/gltf/schema.h"
#include "io/mesh/gltf/surfaces.h"
#include "io/mesh/read_mesh_file.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace gltf {
namespace {

std::vector<double> rest_weights(const tinygltf::Node& node, const tinygltf::Mesh& mesh, std::size_t targets) {
  const std::vector<double>& given = node.weights.empty() ? mesh.weights : node.weights;
  std::vector<double> weights(targets);
  for (std::size_t i = 0; i < std::min(targets, given.size()); ++i) weights[i] = as_meant(given[i]);
  return weights;
}

// A skin belongs to a node, so a mesh becomes one surface for each skin that its `users` have.
void add_surfaces(Asset& asset, Primitives primitives, const std::vector<std::uint32_t>& users, Looks& looks,
                  const Hierarchy& hierarchy, MeshFile& result) {
  result.points_and_lines += primitives.points_and_lines;
  if (primitives.parts.empty()) return;
  const auto mesh = std::make_shared<const RenderMesh>(render_mesh_from(asset, primitives, looks));
  std::map<int, std::uint32_t> surfaces;  // by skin
  for (const std::uint32_t user : users) {
    MeshFile::Node& node = result.nodes[user];
    const tinygltf::Node& given = asset.model().nodes[node.index_in_file];
    const auto [surface, is_new] = surfaces.try_emplace(given.skin, result.surfaces.size());
    if (is_new) {
      result.surfaces.push_back({.mesh = mesh, .morph_targets = morph_targets_of(asset, primitives)});
      if (given.skin >= 0) result.surfaces.back().bones = bones_of(asset, primitives, given.skin, hierarchy.nodes);
    }
    const std::size_t targets = result.surfaces[surface->second].morph_targets.size();
    asset.reserve(1.0 * targets * sizeof(double), place_of("nodes", node.index_in_file));
    node.surfaces = {surface->second};
    node.morph_weights = rest_weights(given, asset.model().meshes[given.mesh], targets);
  }
}

void add_meshes(Asset& asset, Looks& looks, const Hierarchy& hierarchy, MeshFile& result) {
  std::map<int, std::vector<std::uint32_t>> users;  // by mesh
  for (std::uint32_t node = 1; node < hierarchy.shown; ++node) {
    if (const int mesh = asset.model().nodes[result.nodes[node].index_in_file].mesh; mesh >= 0)
      users[mesh].push_back(node);
  }
  const std::vector<bool> is_pooled = pooled_accessors(asset.model());
  for (const auto& [mesh, nodes] : users)
    add_surfaces(asset, read_primitives(asset, mesh, is_pooled), nodes, looks, hierarchy, result);
  for (std::uint32_t node = 1; node < hierarchy.shown; ++node) {
    if (!result.nodes[node].surfaces.empty()) add_instances(asset, node, result);
  }
}

// Nothing if it is glTF 1.
std::optional<MeshFile> read_version_2(const std::filesystem::path& file, std::string bytes) {
  const Chunks chunks = chunks_of(bytes);
  std::optional<Document> document = parse_document(chunks.json);
  if (!document) return std::nullopt;
  std::string physics(chunks.json.find(kRigidBodies) != std::string::npos ? chunks.json : "");
  if (chunks.binary.empty()) std::string().swap(bytes);

  MeshFile result{.files = {file.string()}};
  Asset asset(file, std::move(*document), chunks.binary, result);
  TextureFiles textures(file, result);
  Looks looks(asset, textures);
  const Hierarchy hierarchy = add_nodes(asset, result);
  add_meshes(asset, looks, hierarchy, result);
  add_clips(asset, hierarchy.nodes, result);
  ColliderMeshes colliders(asset, looks, result);
  if (!physics.empty()) result.physics = read_physics(std::move(physics), file, hierarchy, result, colliders);
  note_other_scenes(asset, hierarchy, colliders.nodes());
  note_lost_shading(asset);
  return result;
}

}  // namespace
}  // namespace gltf

MeshFile read_gltf(const std::filesystem::path& file) {
  std::string bytes = read_input(file, kLargestMeshFile);
  if (!bytes.starts_with("glTF")) bytes = decode_text(std::move(bytes), file.string());
  std::optional<MeshFile> model;
  try {
    model = gltf::read_version_2(file, std::move(bytes));
  } catch (const InputError& error) {
    throw InputError(file.string() + ": " + error.what());
  }
  if (!model) model = read_with_assimp(file);
  model->metres = 1;
  model->to_y_up = kIdentity;
  return std::move(*model);
}

}  // namespace kiln
