// The parts of a glTF file that its layouts fill.
#pragma once

#include "io/export/gltf/gltf_clip.h"
#include "io/export/gltf/gltf_materials.h"
#include "io/export/unique_names.h"

namespace kiln {

// Which faces are drawn from behind too: on a solid, on an open mesh, and on cloth.
enum class BackFaces : std::uint8_t { kIfLookHasThem, kUnlessLookCulls, kAlways };

BackFaces backs_of(const Shape& shape);
BackFaces backs_of(const ShotDeformable& item);

struct GltfDocument {
  GltfDocument(AtomicFile& file, const Shot& its_shot, const ExportOptions& its_options);

  void place_origin(const Frame& first);  // before anything is added

  Pose placed(const Pose& pose) const {
    return {convert.point(pose.position) - origin, convert.rotation(pose.rotation)};
  }
  std::vector<Vec3> path_of(const BodyAnimation& animation) const;  // at its keys, from the origin
  std::uint32_t material_of(const FaceMaterial& shown, BackFaces backs);

  void write();

  const Shot& shot;
  ExportOptions options;
  ToYUpMetres convert;
  GlbFile glb;
  GltfMaterials materials;
  GltfClip clip;
  Vec3 origin;                 // of the root node that a shot far from the world's has
  double plane_half_size = 0;  // once the last frame is in
  JsonList nodes, meshes, skins, cameras;
  JsonList roots;                           // which lie at the origin
  std::vector<std::uint32_t> skin_holders;  // which no node may move
  UniqueNames node_names;
};

}  // namespace kiln
