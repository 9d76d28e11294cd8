// A skinned mesh in the scene, as pins and ragdolls need to know it. Its bones go by their nodes in the file.
#pragma once

#include "core/build/meshes/mesh_source.h"

namespace kiln {

// The nodes that a point follows, and their weights: heaviest first, and adding up to 1.
using SkinWeights = std::vector<std::pair<std::uint32_t, double>>;

// Puts any list of nodes with positive weights into that form.
SkinWeights tidied(SkinWeights weights);

// By vertex. One with no bones follows `node`, which holds the surface.
std::vector<SkinWeights> weights_of(const MeshFile::Surface& surface, std::uint32_t node);

bool has_skin(const MeshFile& file, std::uint32_t node);

// The bones of the nodes' skins, each once and in their order.
std::vector<std::uint32_t> bones_of(const MeshFile& file, std::span<const std::uint32_t> nodes);

struct WeightedSurface {
  TriangleMesh mesh;
  std::vector<SkinWeights> weights;  // by vertex

  // Those of the nearest place on the mesh, for each point.
  std::vector<SkinWeights> weights_near(std::span<const Vec3> points) const;
};

// Times are on the physics clock, and nothing for a time stands for the file's pose at rest.
struct Figure {
  Figure(const Rig& own_rig, std::vector<std::uint32_t> own_nodes, const Affine& own_scale);

  Rig rig;
  std::vector<std::uint32_t> nodes;  // that have its meshes
  Affine scale;                      // from the rig's frame to the mover's
  std::vector<Affine> references;    // by node, to the mover's frame: where a bone counts as not turned
  BodyDescription mover;             // only its pose and keys, which place the whole figure

  bool plays = true;
  double start = 0;              // of its clip
  double hold_time = kInfinity;  // from then on, no bone moves against the body that carries it

  bool is_ragdoll = false;
  std::vector<std::string> names;     // that a pin may call it by
  std::vector<std::string> carriers;  // by node: the name of the body

  const MeshFile& file() const { return rig.model(); }

  void move_by(const Pose& pose);  // within the mover's frame

  Pose placement(std::optional<double> time) const;                           // of the mover
  Affine transform_of(std::uint32_t node, std::optional<double> time) const;  // to the mover's frame
  Pose pose_of(std::uint32_t node, std::optional<double> time) const;         // in the world
  WeightedSurface surface(std::optional<double> time) const;                  // the same

  // Between which its bones move evenly. There is at least one.
  std::vector<double> times() const;

  std::uint32_t find_bone(std::string_view name) const;  // or kNone
  std::vector<std::string_view> bone_names() const;
};

// Nothing unless the shape is of a file, and has a skin. It has no names or carriers yet.
std::optional<Figure> figure_of(const spec::Mesh& given, MeshTable& meshes, const SceneDescription& scene);

// Makes a figure the skin of one body, which places it. It plays if that body's shape deforms.
void give_to_body(Figure& figure, const BodyDescription& body, const SceneDescription& scene);

// "has no bone named ...", with the nearest name.
std::string no_such_bone(std::string_view name, Words names);

}  // namespace kiln
