#include "io/export/gltf/flat_mesh.h"

namespace kiln {
namespace {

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

  // Into the primvar's values.
  template <class T>
  std::uint32_t index(const Primvar<T>& primvar, std::size_t copy) const {
    if (primvar.indices.empty()) return source(copy);
    return corners_[copy] == kNone ? 0 : primvar.indices[corners_[copy]];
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

// glTF's v runs down.
std::vector<float> flipped_uvs(const Primvar<Float2>& uvs, const SplitVertices& split) {
  std::vector<float> floats;
  floats.reserve(2 * split.size());
  for (std::size_t copy = 0; copy < split.size(); ++copy) {
    const auto [u, v] = uvs.values[split.index(uvs, copy)];
    floats.insert(floats.end(), {u, 1 - v});
  }
  return floats;
}

std::vector<float> clamped_colours(const Primvar<Rgba>& colours, const SplitVertices& split) {
  std::vector<float> floats;
  for (std::size_t copy = 0; copy < split.size() && !colours.empty(); ++copy) {
    for (const float part : colours.values[split.index(colours, copy)]) floats.push_back(std::clamp(part, 0.0F, 1.0F));
  }
  return floats;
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

FlatMesh::FlatMesh(const RenderMesh& mesh, const ToYUpMetres& to_gltf, bool normals_move)
    : convert(to_gltf), slots(mesh) {
  if (mesh.face_sizes.empty()) return;
  const SplitVertices split(mesh, normals_move);
  triangles = triangles_by_slot(mesh, slots, split);
  for (std::size_t copy = 0; copy < split.size(); ++copy) {
    sources.push_back(split.source(copy));
    normal_sources.push_back(split.index(mesh.normals, copy));
  }
  for (const UvSet& set : mesh.uv_sets) uv_sets.push_back(flipped_uvs(set.uvs, split));
  if (uv_sets.empty() && slots.has_textures()) uv_sets.emplace_back(2 * size());  // glTF allows no texture without
  colours = clamped_colours(mesh.colours, split);
}

MeshPose FlatMesh::posed(const MeshPose& pose) const {
  MeshPose result;
  result.vertices.reserve(size());
  result.normals.reserve(size());
  for (std::size_t copy = 0; copy < size(); ++copy) {
    result.vertices.push_back(convert.point(pose.vertices[sources[copy]]));
    result.normals.push_back(convert.direction(pose.normals[normal_sources[copy]]));
  }
  return result;
}

MeshPose rest_pose(const RenderMesh& mesh) {
  MeshPose pose{mesh.vertices};
  pose.normals.reserve(mesh.normals.values.size());
  for (const Float3& normal : mesh.normals.values) pose.normals.push_back(normalized_or(to_vec3(normal), kUnitY));
  return pose;
}

}  // namespace kiln
