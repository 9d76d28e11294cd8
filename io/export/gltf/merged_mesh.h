// Many things as one glTF mesh, with a primitive for each material, so that an engine draws them all at once.
#pragma once

#include "io/export/gltf/flat_mesh.h"
#include "io/export/gltf/gltf_document.h"
#include "io/export/rigid_piece.h"

namespace kiln {

// Each vertex has a tag, which says what moves it.
class MergedMesh {
 public:
  // Adds what holds the tags of a primitive's vertices to its attributes.
  using AddTags = std::function<void(const std::vector<std::uint32_t>& tags, JsonLine& attributes)>;

  explicit MergedMesh(GltfDocument& document) : document_(document) {}

  // In its first pose and at its largest. Returns how far it then reaches from its centre, in metres.
  double add_piece(const RigidPiece& piece, std::uint32_t tag);

  // `pose` and `tags` are by vertex of the flat mesh.
  void add(const FlatMesh& flat, const MeshPose& pose, std::span<const std::uint32_t> tags, std::uint32_t material,
           BackFaces backs);

  std::size_t uv_sets() const;  // the most that any primitive has

  // Adds the mesh to the document, unless it has no face, and starts another.
  std::optional<std::uint32_t> write(const std::string& name, std::size_t least_uv_sets, const AddTags& add_tags);

 private:
  struct Batch {
    MeshPose pose;
    std::vector<std::vector<float>> uv_sets;
    std::vector<float> colours;
    std::vector<std::uint32_t> tags;
    std::vector<Triangle> triangles;
  };
  struct FlatShape {
    FlatMesh mesh;
    MeshPose rest;
  };

  const FlatShape& flat_shape(std::uint32_t shape);

  GltfDocument& document_;
  std::map<std::uint32_t, FlatShape> shapes_;
  std::map<std::pair<std::uint32_t, bool>, Batch> batches_;  // by material, and whether it has vertex colours
};

// The scale that a piece has in such a mesh, and its scales as shares of that.
double merged_scale(const RigidPiece& piece);
std::vector<double> merged_shares(const RigidPiece& piece);

}  // namespace kiln
