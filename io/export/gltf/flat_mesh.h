// A render mesh as a graphics card wants it, with one value of each attribute at a vertex, in glTF's axes and unit.
#pragma once

#include "io/export/face_material.h"
#include "io/export/moving_normals.h"
#include "io/export/y_up_metres.h"

namespace kiln {

// The mesh's vertices come first, in their order, and then a copy for each further set of values that one has.
struct FlatMesh {
  FlatMesh(const RenderMesh& mesh, const ToYUpMetres& to_gltf, bool normals_move);

  std::size_t size() const { return sources.size(); }

  // With a vertex and a normal for each copy, from a pose of the render mesh.
  MeshPose posed(const MeshPose& pose) const;

  ToYUpMetres convert;
  UsedSlots slots;
  std::vector<std::vector<Triangle>> triangles;  // by slot

  // By copy.
  std::vector<std::uint32_t> sources, normal_sources;  // into a pose of the render mesh
  std::vector<std::vector<float>> uv_sets;             // two numbers each
  std::vector<float> colours;                          // four each, or none
};

MeshPose rest_pose(const RenderMesh& mesh);

}  // namespace kiln
