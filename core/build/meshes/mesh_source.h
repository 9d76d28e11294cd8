// The triangles that a mesh shape or an imported node stands for, and their deformation.
#pragma once

#include "core/build/meshes/mesh_table.h"
#include "core/build/meshes/rig.h"

namespace kiln {

// With `plays_by_default`, a file's skin and morph animation plays unless "deform" says otherwise.
RepairedMesh mesh_source_of(const spec::Mesh& given, bool plays_by_default, const ShapeRequest& request,
                            MeshTable& meshes, const SceneDescription& scene);

bool asks_to_deform(const spec::Mesh& given);

Rig rig_of(const MeshFile& file, const spec::MeshConventions& conventions, const spec::Field<std::string>& clip,
           const SceneDescription& scene);

// The nodes' vertices through their animation, delayed by `start` and in the frame `frame`. It has no samples if
// nothing moves them. Throws InputError if it would be too large.
MeshAnimation sample_vertices(const Rig& rig, std::span<const std::uint32_t> nodes, double start,
                              const Affine& frame = {});

// Those with faces that match the pattern, if it is given.
std::vector<std::uint32_t> chosen_nodes(const MeshFile& file, const spec::Field<spec::Name>& pattern);

// Whether a pattern matches the name of the node or of a group that it is in: a node with no faces of its own.
// One that begins with a slash is for the paths of USD prims.
bool node_matches(const MeshFile& file, std::uint32_t node, std::string_view pattern);

// Fails unless the pattern matches one of the file's nodes that have faces.
void check_matches_a_node(const MeshFile& file, const spec::Name& pattern);

}  // namespace kiln
