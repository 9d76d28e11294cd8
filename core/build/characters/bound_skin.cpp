#include "core/build/characters/bound_skin.h"

#include <set>

namespace kiln {
namespace {

// Where each surface was when it was bound, by its index in the file.
using BindPlaces = std::map<std::uint32_t, Affine>;

// A file may rest in any pose, so the bind pose is found from the skins' matrices. Its top bone is put where that
// rests.
BindPlaces find_binds(const Figure& figure, std::vector<Affine>& binds) {
  const MeshFile& file = figure.file();
  const Affine to_rig = figure.rig.from_file();
  std::vector<std::vector<std::pair<std::uint32_t, Affine>>> uses(file.nodes.size());  // surfaces, to the node's frame
  for (const std::uint32_t node : figure.nodes) {
    for (const std::uint32_t surface : file.nodes[node].surfaces) {
      for (const MeshFile::Bone& bone : file.surfaces[surface].bones) {
        if (!bone.weights.empty() && determinant(bone.from_surface.linear) != 0)
          uses[bone.node].emplace_back(surface, to_rig * bone.from_surface);
      }
    }
  }
  BindPlaces places;
  for (std::uint32_t node = 0; node < file.nodes.size(); ++node) {
    const std::uint32_t parent = file.nodes[node].parent;
    Affine bind = (parent == kNone ? figure.scale : binds[parent]) * to_rig * file.nodes[node].rest * inverse(to_rig);
    const auto known = std::ranges::find_if(uses[node], [&](const auto& use) { return places.contains(use.first); });
    if (known != uses[node].end()) bind = places.at(known->first) * inverse(known->second);
    for (const auto& [surface, to_node] : uses[node]) places.try_emplace(surface, bind * to_node);
    binds.push_back(bind);
  }
  return places;
}

void name_bones(const MeshFile& file, BoundSkeleton& skeleton) {
  std::set<std::string> taken;
  for (const std::uint32_t node : skeleton.nodes) {
    const std::string wanted = file.nodes[node].name.empty() ? "bone" : file.nodes[node].name;
    std::string name = wanted;
    for (int number = 2; !taken.insert(name).second; ++number) name = wanted + "_" + std::to_string(number);
    skeleton.names.push_back(name);
  }
}

std::uint32_t nearest_bone(const BoundSkeleton& skeleton, const Vec3& point) {
  return std::ranges::min(skeleton.order, {}, [&](std::uint32_t bone) { return length(skeleton.head(bone) - point); });
}

BoundSkeleton::Skin bound_mesh(const Figure& figure, const BoundSkeleton& skeleton, const BindPlaces& places,
                               std::uint32_t node) {
  const MeshFile& file = figure.file();
  const Affine to_rig = figure.rig.from_file(), unskinned = skeleton.binds[node] * to_rig;
  BoundSkeleton::Skin skin;
  for (const std::uint32_t index : file.nodes[node].surfaces) {
    const MeshFile::Surface& surface = file.surfaces[index];
    std::vector<Vec3> vertices = surface.mesh->vertices;
    const std::vector<double>& morphs = file.nodes[node].morph_weights;
    for (std::size_t target = 0; target < std::min(morphs.size(), surface.morph_targets.size()); ++target) {
      for (std::size_t v = 0; v < vertices.size(); ++v)
        vertices[v] += surface.morph_targets[target][v] * morphs[target];
    }
    std::map<std::uint32_t, Affine> moves{{node, unskinned}};
    for (const MeshFile::Bone& bone : surface.bones)
      moves[bone.node] = skeleton.binds[bone.node] * to_rig * bone.from_surface;

    RenderMesh mesh = transformed(*surface.mesh, places.contains(index) ? places.at(index) : unskinned);
    std::vector<SkinWeights> weights = weights_of(surface, node);
    for (std::size_t v = 0; v < vertices.size(); ++v) {
      mesh.vertices[v] = {};
      for (const auto& [followed, weight] : weights[v]) mesh.vertices[v] += moves.at(followed) * vertices[v] * weight;
      for (auto& share : weights[v]) {
        const std::uint32_t bone = skeleton.bone_at[share.first];
        share.first = bone != kNone ? bone : nearest_bone(skeleton, mesh.vertices[v]);
      }
      skin.weights.push_back(std::move(weights[v]));
    }
    append(skin.mesh, mesh);
  }
  return skin;
}

}  // namespace

BoundSkeleton bound_skeleton(const Figure& figure) {
  const MeshFile& file = figure.file();
  BoundSkeleton skeleton{.nodes = bones_of(file, figure.nodes)};
  name_bones(file, skeleton);
  skeleton.bone_at.assign(file.nodes.size(), kNone);
  for (std::uint32_t bone = 0; bone < skeleton.nodes.size(); ++bone) skeleton.bone_at[skeleton.nodes[bone]] = bone;
  skeleton.parents.resize(skeleton.nodes.size());
  for (std::uint32_t node = 0; node < file.nodes.size(); ++node) {
    const std::uint32_t above = file.nodes[node].parent == kNone ? kNone : skeleton.bone_at[file.nodes[node].parent];
    if (const std::uint32_t bone = skeleton.bone_at[node]; bone != kNone) {
      skeleton.parents[bone] = above;
      skeleton.order.push_back(bone);
    } else {
      skeleton.bone_at[node] = above;
    }
  }
  const BindPlaces places = find_binds(figure, skeleton.binds);
  for (const std::uint32_t node : figure.nodes) skeleton.skins.push_back(bound_mesh(figure, skeleton, places, node));
  return skeleton;
}

}  // namespace kiln
