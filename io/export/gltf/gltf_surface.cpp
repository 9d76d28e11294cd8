#include "io/export/gltf/gltf_surface.h"

namespace kiln {
namespace {

MeshPose difference(MeshPose pose, const MeshPose& base) {
  for (std::size_t i = 0; i < pose.vertices.size(); ++i) {
    pose.vertices[i] -= base.vertices[i];
    pose.normals[i] -= base.normals[i];
  }
  return pose;
}

// In sets of four.
void add_weights(GlbFile& glb, const CharacterSkin& skin, const FlatMesh& flat, JsonLine& attributes) {
  for (std::uint32_t set = 0; 4 * set < skin.influences; ++set) {
    std::vector<std::uint16_t> joints(4 * flat.size());
    std::vector<float> weights(joints.size());
    for (std::size_t i = 0; i < joints.size(); ++i) {
      const std::size_t influence = std::size_t{4} * set + i % 4,
                        first = std::size_t{flat.sources[i / 4]} * skin.influences;
      if (influence >= skin.influences) continue;
      joints[i] = static_cast<std::uint16_t>(skin.bones[first + influence]);
      weights[i] = static_cast<float>(skin.weights[first + influence]);
    }
    attributes.number("JOINTS_" + std::to_string(set), glb.add_joints(joints));
    attributes.number("WEIGHTS_" + std::to_string(set), glb.add_vertex_attribute(weights, 4));
  }
}

}  // namespace

Vec3 nearby_origin(const Aabb& bounds) {
  constexpr double kNear = 100;  // m: a float keeps 1e-5 m up to about here
  if (bounds == Aabb{} || distance_squared(bounds, {}) <= square(kNear)) return {};
  const auto [x, y, z] = bounds.centre();
  return Vec3{std::round(x), std::round(y), std::round(z)} + Vec3{};  // adding 0 turns -0 into 0
}

JsonLine add_pose(GlbFile& glb, const MeshPose& pose) {
  JsonLine attributes;
  attributes.number("POSITION", glb.add_vertex_attribute(pose.vertices));
  attributes.number("NORMAL", glb.add_vertex_attribute(pose.normals));
  return attributes;
}

void add_uv_sets(GlbFile& glb, const std::vector<std::vector<float>>& sets, JsonLine& attributes) {
  for (std::size_t set = 0; set < sets.size(); ++set) {
    attributes.number("TEXCOORD_" + std::to_string(set), glb.add_vertex_attribute(sets[set], 2));
  }
}

GltfSurface::GltfSurface(GlbFile& glb, const RenderMesh& mesh, const ToYUpMetres& convert, const MorphTargets& morphs,
                         const CharacterSkin* skin)
    : glb_(glb), slots_(mesh) {
  if (mesh.face_sizes.empty()) return;
  FlatMesh flat(mesh, convert, morphs.count > 0);
  MeshPose base = flat.posed(morphs.count > 0 ? morphs.pose_at(0) : rest_pose(mesh));
  for (std::size_t key = 0; key < morphs.count; ++key) {
    targets_.add(add_pose(glb, difference(key == 0 ? base : flat.posed(morphs.pose_at(key)), base)));
  }
  Aabb bounds;  // without loose vertices, which may be anywhere
  for (const std::uint32_t vertex : mesh.corners) bounds = merged(bounds, base.vertices[vertex]);
  if (skin == nullptr) origin_ = nearby_origin(bounds);  // no node can move a skin
  for (Vec3& vertex : base.vertices) vertex -= origin_;
  attributes_ = add_pose(glb, base);
  if (skin != nullptr) add_weights(glb, *skin, flat, attributes_);
  add_uv_sets(glb, flat.uv_sets, attributes_);
  colours_ = std::move(flat.colours);
  for (const std::vector<Triangle>& triangles : flat.triangles) triangles_.push_back(glb.add_triangles(triangles));
}

JsonLine GltfSurface::primitive(std::size_t slot, bool with_vertex_colours) {
  JsonLine attributes = attributes_;
  if (with_vertex_colours) {
    if (!colour_accessor_) colour_accessor_ = glb_.add_vertex_attribute(std::exchange(colours_, {}), 4);
    attributes.number("COLOR_0", *colour_accessor_);
  }
  JsonLine result = JsonLine().object("attributes", attributes).number("indices", triangles_[slot]);
  if (!targets_.empty()) result.list("targets", targets_);
  return result;
}

}  // namespace kiln
