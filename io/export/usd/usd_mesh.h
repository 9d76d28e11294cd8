// The attributes of a Mesh prim that come from a render mesh and never change.
#pragma once

#include "io/export/face_material.h"
#include "io/export/usd/usda_writer.h"

namespace kiln {

void write_faces(UsdaWriter& layer, const RenderMesh& mesh);

// Those, with its points, their extent and its normals.
void write_still_mesh(UsdaWriter& layer, const RenderMesh& mesh, bool two_sided);

// Primvars that have no indices block any, since a weaker layer may have some.
void write_uv_sets(UsdaWriter& layer, const RenderMesh& mesh);
void write_vertex_colours(UsdaWriter& layer, const RenderMesh& mesh);

// The array of the attribute `normals`, from values that stand in for the mesh's own; and its metadata.
std::string usd_normals(const RenderMesh& mesh, const std::vector<Vec3>& values);
std::array<std::string, 1> normals_interpolation(const RenderMesh& mesh);

// A name for the GeomSubset of each slot, or none if there is only one slot.
std::vector<std::string> subset_names(const UsedSlots& slots);

// The faces of each of those, as an array.
std::vector<std::string> subset_indices(const RenderMesh& mesh, const UsedSlots& slots);

}  // namespace kiln
