#include "io/mesh/gltf/hierarchy.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/scene/limits.h"
#include "core/text/text.h"
#include "io/mesh/gltf/accessor.h"
#include "io/mesh/gltf/node_transform.h"
#include "io/mesh/gltf/schema.h"
#include "io/mesh/read_mesh_file.h"

namespace kiln::gltf {
namespace {

// -1 for a root. Refuses all but trees of a depth within the limit.
std::vector<int> parents_of(const std::vector<tinygltf::Node>& nodes) {
  std::vector<int> parents(nodes.size(), -1);
  for (int node = 0; node < std::ssize(nodes); ++node) {
    for (const int child : nodes[node].children) {
      if (parents[child] >= 0 && parents[child] != node) refuse(place_of("nodes", child), "it has two parents");
      parents[child] = node;
    }
  }
  std::vector<std::size_t> depths(nodes.size());  // 0 until it is known
  for (int node = 0; node < std::ssize(nodes); ++node) {
    std::vector<int> path;
    int above = node;
    for (; above >= 0 && depths[above] == 0; above = parents[above]) {
      if (path.size() == nodes.size()) refuse(place_of("nodes", above), "it is its own ancestor");
      path.push_back(above);
    }
    std::size_t depth = above < 0 ? 0 : depths[above];
    for (auto below = path.rbegin(); below != path.rend(); ++below) depths[*below] = ++depth;
    if (depth > kDeepestNodes)
      throw InputError("its nodes are nested deeper than the limit of " + std::to_string(kDeepestNodes) +
                       "; flatten them");
  }
  return parents;
}

std::vector<int> roots_of_scene(const tinygltf::Model& model, const std::vector<int>& parents) {
  std::vector<int> roots;
  if (model.scenes.empty()) {  // a library of nodes
    for (int node = 0; node < std::ssize(parents); ++node) {
      if (parents[node] < 0) roots.push_back(node);
    }
    return roots;
  }
  // Some exporters list children too.
  const std::vector<int>& listed = model.scenes[std::max(0, model.defaultScene)].nodes;
  std::vector<bool> is_listed(parents.size());
  for (const int node : listed) is_listed[node] = true;
  for (const int node : listed) {
    int above = parents[node];
    while (above >= 0 && !is_listed[above]) above = parents[above];
    if (above < 0) roots.push_back(node);
  }
  return roots;
}

MeshFile::Node node_of(const tinygltf::Node& given, std::uint32_t index, std::uint32_t parent) {
  MeshFile::Node node{.name = given.name.empty() ? place_of("nodes", index) : given.name,
                      .parent = parent,
                      .rest = rest_of(given),
                      .index_in_file = index};
  for (const auto& [key, value] : given.extras.Get<tinygltf::Value::Object>())
    node.extras[key] = value.Get<std::string>();
  return node;
}

// Breadth first, which is the order in which repeated names are numbered.
void add_trees(const tinygltf::Model& model, const std::vector<int>& roots, Hierarchy& hierarchy, MeshFile& result) {
  const auto add = [&](const std::vector<int>& children, std::uint32_t parent) {
    for (const int child : children) {
      if (hierarchy.nodes[child] != kNone) continue;
      hierarchy.nodes[child] = result.nodes.size();
      result.nodes.push_back(node_of(model.nodes[child], child, parent));
    }
  };
  std::uint32_t next = result.nodes.size();
  add(roots, 0);
  for (; next < result.nodes.size(); ++next) add(model.nodes[result.nodes[next].index_in_file].children, next);
}

// Some exporters leave a skeleton out of the scene.
void add_skeletons(const tinygltf::Model& model, const std::vector<int>& parents, Hierarchy& hierarchy,
                   MeshFile& result) {
  for (const tinygltf::Skin& skin : model.skins) {
    for (int joint : skin.joints) {
      if (hierarchy.nodes[joint] != kNone) continue;
      while (parents[joint] >= 0) joint = parents[joint];
      add_trees(model, {joint}, hierarchy, result);
    }
  }
}

}  // namespace

Hierarchy add_nodes(Asset& asset, MeshFile& result) {
  const tinygltf::Model& model = asset.model();
  const std::vector<int> parents = parents_of(model.nodes);
  const std::vector<int> roots = roots_of_scene(model, parents);
  Hierarchy hierarchy{std::vector(model.nodes.size(), kNone)};
  result.nodes.push_back({.name = roots.size() == 1 ? "" : "ROOT"});  // a rule may match by that name
  add_trees(model, roots, hierarchy, result);
  hierarchy.shown = result.nodes.size();
  add_skeletons(model, parents, hierarchy, result);
  return hierarchy;
}

void note_other_scenes(Asset& asset, const Hierarchy& hierarchy, const std::set<int>& colliders) {
  const tinygltf::Model& model = asset.model();
  std::size_t left_out = 0;
  for (int node = 0; node < std::ssize(model.nodes); ++node)
    left_out += model.nodes[node].mesh >= 0 && hierarchy.nodes[node] >= hierarchy.shown && !colliders.contains(node);
  // Coarser levels of detail are kept outside the scene.
  if (left_out == 0 || std::ranges::count(model.extensionsUsed, "MSFT_lod") > 0) return;
  asset.note("only its default scene is read, which leaves out " + counted(left_out, "node") +
             " with a mesh; export the scene that you want on its own");
}

void add_instances(Asset& asset, std::uint32_t node, MeshFile& result) {
  const std::uint32_t index = result.nodes[node].index_in_file;
  const tinygltf::Value& attributes =
      member(member(asset.model().nodes[index].extensions, "EXT_mesh_gpu_instancing"), "attributes");
  if (attributes.Size() == 0) return;
  const std::string place = place_of("nodes", index);
  const std::size_t count =
      asset.model().accessors[attributes.Get<tinygltf::Value::Object>().begin()->second.Get<int>()].count;
  if (result.nodes.size() + count > kMostBodies)
    throw InputError(place + ": its instances pass the limit of " + std::to_string(kMostBodies) +
                     " nodes; export fewer");
  const auto open = [&](const char* name, std::size_t width) -> std::optional<Accessor> {
    if (!attributes.Has(name)) return std::nullopt;
    Accessor values = open_accessor(asset, member(attributes, name).Get<int>(), width, name);
    if (values.count != count) refuse(place, "the attributes of its instances differ in their counts");
    return values;
  };
  const std::optional<Accessor> translations = open("TRANSLATION", 3), rotations = open("ROTATION", 4),
                                scales = open("SCALE", 3);

  MeshFile::Node instance{.parent = node,
                          .surfaces = std::exchange(result.nodes[node].surfaces, {}),
                          .morph_weights = std::exchange(result.nodes[node].morph_weights, {}),
                          .index_in_file = index};
  const std::string stem = result.nodes[node].name + "_";
  asset.reserve(1.0 * count * (sizeof instance + stem.size() + instance.morph_weights.size() * sizeof(double)), place);
  for (std::size_t i = 0; i < count; ++i) {
    NodeTransform own;
    if (translations) own.translation = translations->point(i);
    if (rotations)
      own.rotation = unit_rotation(
          {rotations->number(i, 0), rotations->number(i, 1), rotations->number(i, 2), rotations->number(i, 3)});
    if (scales) own.scale = diagonal(scales->point(i));
    instance.name = stem + std::to_string(i);
    instance.rest = own.whole();
    instance.instance = i;
    result.nodes.push_back(instance);
  }
}

}  // namespace kiln::gltf
