// The usual layout of a glTF file, with a node for each thing. Others override what they hold in another way.
#pragma once

#include "io/export/character_motion.h"
#include "io/export/gltf/gltf_document.h"
#include "io/export/gltf/gltf_surface.h"
#include "io/export/points/deformable_recorder.h"
#include "io/export/rigid_piece.h"

namespace kiln {

class GltfNodes {
 public:
  explicit GltfNodes(GltfDocument& document) : document_(document) {}
  virtual ~GltfNodes() = default;

  // One that moves, and keeps its form.
  virtual void add_piece(const RigidPiece& piece) { add_node(piece, true); }
  virtual void add_deformable(const DeformableAnimation& animation);
  virtual void finish() {}

  void add_node(const RigidPiece& piece, bool moves);
  void add_character(const CharacterMotion& motion);

 protected:
  GltfDocument& document_;

 private:
  struct ShapeSurface {
    GltfSurface surface;
    std::vector<float> key_times;  // of its morph targets
  };

  ShapeSurface& surface_of(std::uint32_t shape);
  std::optional<std::uint32_t> mesh_of(const RigidPiece& piece, GltfSurface& surface);
  std::optional<std::uint32_t> add_mesh(const std::string& name, GltfSurface& surface, std::uint32_t material,
                                        BackFaces backs);
  JsonLine parent_of(const JsonLine& child, const std::string& name);

  std::map<std::uint32_t, ShapeSurface> surfaces_;  // by shape
  std::map<std::pair<std::uint32_t, std::vector<FaceMaterial>>, std::optional<std::uint32_t>> mesh_indices_;
};

// A body that moves and deforms has keys for both, so each may have half of the error.
inline std::optional<double> half_of(std::optional<double> error) { return error ? *error / 2 : error; }

}  // namespace kiln
