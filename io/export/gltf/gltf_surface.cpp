#include "io/export/gltf/gltf_surface.h"

namespace kiln {
namespace {

// glTF has one value of each attribute at a vertex. The mesh's vertices come first, in their order, and then a copy
// for each further set of values that one has.
class SplitVertices {
 public:
  SplitVertices(const RenderMesh& mesh, bool normals_move) : mesh_(mesh), corners_(mesh.vertices.size(), kNone) {
    constexpr int kMostCopiesSearched = 32;  // the tip of a cone can have very many
    std::vector<std::uint32_t> next_copy(corners_.size(), kNone);
    of_corner_.reserve(mesh.corners.size());
    for (std::uint32_t corner = 0; corner < mesh.corners.size(); ++corner) {
      const std::uint32_t vertex = mesh.corners[corner];
      if (corners_[vertex] == kNone) corners_[vertex] = corner;
      std::uint32_t copy = vertex;
      for (int searched = 1; copy != kNone && !are_alike(corners_[copy], corner, normals_move); ++searched) {
        copy = searched < kMostCopiesSearched ? next_copy[copy] : kNone;
      }
      if (copy == kNone) {
        copy = corners_.size();
        corners_.push_back(corner);
        next_copy.push_back(std::exchange(next_copy[vertex], copy));
      }
      of_corner_.push_back(copy);
    }
  }

  std::size_t size() const { return corners_.size(); }
  std::uint32_t of_corner(std::uint32_t corner) const { return of_corner_[corner]; }
  std::size_t source(std::size_t copy) const { return corners_[copy] == kNone ? copy : mesh_.corners[corners_[copy]]; }

  // `values` are the primvar's own, or stand in for them.
  template <class T, class Value>
  Value value(const Primvar<T>& primvar, const std::vector<Value>& values, std::size_t copy) const {
    if (primvar.indices.empty()) return values[source(copy)];
    return values[corners_[copy] == kNone ? 0 : primvar.indices[corners_[copy]]];
  }

 private:
  bool are_alike(std::uint32_t a, std::uint32_t b, bool normals_move) const {
    const auto is_shared = [&](const auto& primvar) {
      return primvar.indices.empty() || primvar.indices[a] == primvar.indices[b];
    };
    const auto is_equal = [&](const auto& primvar) {
      return is_shared(primvar) || mesh_.at(primvar, a) == mesh_.at(primvar, b);
    };
    return (normals_move ? is_shared(mesh_.normals) : is_equal(mesh_.normals)) && is_equal(mesh_.colours) &&
           std::ranges::all_of(mesh_.uv_sets, is_equal, &UvSet::uvs);
  }

  const RenderMesh& mesh_;
  std::vector<std::uint32_t> corners_;  // one at each copy, or kNone if no face uses it
  std::vector<std::uint32_t> of_corner_;
};

MeshPose rest_pose(const RenderMesh& mesh) {
  MeshPose pose{mesh.vertices};
  pose.normals.reserve(mesh.normals.values.size());
  for (const Float3& normal : mesh.normals.values) pose.normals.push_back(normalized_or(to_vec3(normal), kUnitY));
  return pose;
}

// In glTF's axes and unit, with a vertex and a normal for each copy.
MeshPose split_pose(const MeshPose& pose, const RenderMesh& mesh, const SplitVertices& split,
                    const ToYUpMetres& convert) {
  MeshPose result;
  result.vertices.reserve(split.size());
  result.normals.reserve(split.size());
  for (std::size_t copy = 0; copy < split.size(); ++copy) {
    result.vertices.push_back(convert.point(pose.vertices[split.source(copy)]));
    result.normals.push_back(convert.direction(split.value(mesh.normals, pose.normals, copy)));
  }
  return result;
}

JsonLine add_pose(GlbFile& glb, const MeshPose& pose) {
  JsonLine attributes;
  attributes.number("POSITION", glb.add_vertex_attribute(pose.vertices));
  attributes.number("NORMAL", glb.add_vertex_attribute(pose.normals));
  return attributes;
}

MeshPose difference(MeshPose pose, const MeshPose& base) {
  for (std::size_t i = 0; i < pose.vertices.size(); ++i) {
    pose.vertices[i] -= base.vertices[i];
    pose.normals[i] -= base.normals[i];
  }
  return pose;
}

// glTF's v runs down.
std::vector<float> flipped_uvs(const Primvar<Float2>& uvs, const SplitVertices& split) {
  std::vector<float> floats;
  floats.reserve(2 * split.size());
  for (std::size_t copy = 0; copy < split.size(); ++copy) {
    const auto [u, v] = split.value(uvs, uvs.values, copy);
    floats.insert(floats.end(), {u, 1 - v});
  }
  return floats;
}

std::vector<float> clamped_colours(const Primvar<Rgba>& colours, const SplitVertices& split) {
  std::vector<float> floats;
  for (std::size_t copy = 0; copy < split.size() && !colours.empty(); ++copy) {
    for (const float part : split.value(colours, colours.values, copy)) floats.push_back(std::clamp(part, 0.0F, 1.0F));
  }
  return floats;
}

// In sets of four.
void add_weights(GlbFile& glb, const CharacterSkin& skin, const SplitVertices& split, JsonLine& attributes) {
  for (std::uint32_t set = 0; 4 * set < skin.influences; ++set) {
    std::vector<std::uint16_t> joints(4 * split.size());
    std::vector<float> weights(joints.size());
    for (std::size_t i = 0; i < joints.size(); ++i) {
      const std::size_t influence = std::size_t{4} * set + i % 4, first = split.source(i / 4) * skin.influences;
      if (influence >= skin.influences) continue;
      joints[i] = static_cast<std::uint16_t>(skin.bones[first + influence]);
      weights[i] = static_cast<float>(skin.weights[first + influence]);
    }
    attributes.number("JOINTS_" + std::to_string(set), glb.add_joints(joints));
    attributes.number("WEIGHTS_" + std::to_string(set), glb.add_vertex_attribute(weights, 4));
  }
}

std::vector<std::vector<Triangle>> triangles_by_slot(const RenderMesh& mesh, const UsedSlots& slots,
                                                     const SplitVertices& split) {
  std::vector<std::vector<Triangle>> by_slot(slots.size());
  auto triangle = mesh.triangles.begin();
  for (std::size_t face = 0; face < mesh.face_sizes.size(); ++face) {
    std::vector<Triangle>& triangles = by_slot[slots.of_face(mesh, face)];
    for (const auto end = triangle + (mesh.face_sizes[face] - 2); triangle != end; ++triangle) {
      const auto [a, b, c] = *triangle;
      triangles.push_back({split.of_corner(a), split.of_corner(b), split.of_corner(c)});
    }
  }
  return by_slot;
}

}  // namespace

Vec3 nearby_origin(const Aabb& bounds) {
  constexpr double kNear = 100;  // m: a float keeps 1e-5 m up to about here
  if (bounds == Aabb{} || distance_squared(bounds, {}) <= square(kNear)) return {};
  const auto [x, y, z] = bounds.centre();
  return Vec3{std::round(x), std::round(y), std::round(z)} + Vec3{};  // adding 0 turns -0 into 0
}

GltfSurface::GltfSurface(GlbFile& glb, const RenderMesh& mesh, const ToYUpMetres& convert, const MorphTargets& morphs,
                         const CharacterSkin* skin)
    : glb_(glb), slots_(mesh) {
  if (mesh.face_sizes.empty()) return;
  const SplitVertices split(mesh, morphs.count > 0);
  MeshPose base = split_pose(morphs.count > 0 ? morphs.pose_at(0) : rest_pose(mesh), mesh, split, convert);
  for (std::size_t key = 0; key < morphs.count; ++key) {
    targets_.add(
        add_pose(glb, difference(key == 0 ? base : split_pose(morphs.pose_at(key), mesh, split, convert), base)));
  }
  Aabb bounds;  // without loose vertices, which may be anywhere
  for (const std::uint32_t vertex : mesh.corners) bounds = merged(bounds, base.vertices[vertex]);
  if (skin == nullptr) origin_ = nearby_origin(bounds);  // no node can move a skin
  for (Vec3& vertex : base.vertices) vertex -= origin_;
  attributes_ = add_pose(glb, base);
  if (skin != nullptr) add_weights(glb, *skin, split, attributes_);

  for (std::size_t set = 0; set < mesh.uv_sets.size(); ++set) {
    attributes_.number("TEXCOORD_" + std::to_string(set),
                       glb.add_vertex_attribute(flipped_uvs(mesh.uv_sets[set].uvs, split), 2));
  }
  if (mesh.uv_sets.empty() && slots_.has_textures()) {  // glTF allows no texture without them
    attributes_.number("TEXCOORD_0", glb.add_vertex_attribute(std::vector<float>(2 * split.size()), 2));
  }
  colours_ = clamped_colours(mesh.colours, split);
  for (const std::vector<Triangle>& triangles : triangles_by_slot(mesh, slots_, split)) {
    triangles_.push_back(glb.add_triangles(triangles));
  }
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
