// A render mesh as the arrays of a glTF mesh, which any number of meshes with other materials can share.
#pragma once

#include <functional>

#include "core/scene/characters.h"
#include "io/export/gltf/flat_mesh.h"
#include "io/export/gltf/glb_file.h"

namespace kiln {

// Where to put the origin for what lies in these bounds, in metres: at 0 unless single precision would spoil it.
Vec3 nearby_origin(const Aabb& bounds);

// As the attributes of a primitive.
JsonLine add_pose(GlbFile& glb, const MeshPose& pose);
void add_uv_sets(GlbFile& glb, const std::vector<std::vector<float>>& sets, JsonLine& attributes);

// A morph target for each key. The poses are asked for in their order.
struct MorphTargets {
  std::size_t count = 0;
  std::function<MeshPose(std::size_t key)> pose_at;
};

class GltfSurface {
 public:
  GltfSurface(GlbFile& glb, const RenderMesh& mesh, const ToYUpMetres& convert, const MorphTargets& morphs = {},
              const CharacterSkin* skin = nullptr);

  const UsedSlots& slots() const { return slots_; }
  const Vec3& origin() const { return origin_; }  // of its vertices, which a node must add
  std::uint32_t target_count() const { return targets_.size(); }

  // It lacks its material.
  JsonLine primitive(std::size_t slot, bool with_vertex_colours);

 private:
  GlbFile& glb_;
  UsedSlots slots_;
  Vec3 origin_;
  JsonLine attributes_;
  JsonList targets_;
  std::vector<std::uint32_t> triangles_;          // an accessor for each slot
  std::vector<float> colours_;                    // until a primitive shows them
  std::optional<std::uint32_t> colour_accessor_;  // from then on
};

}  // namespace kiln
