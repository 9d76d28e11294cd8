#pragma once

#include "io/scene/read_mesh_shape.h"

namespace kiln {

// The triangles of a shape of type "mesh", and their deformation. With `plays_by_default`, a file's skin and morph
// animation plays unless "deform" says otherwise.
RepairedMesh read_mesh_source(const JsonValue& shape, bool plays_by_default, const ShapeRequest& request,
                              MeshReader& reader, SceneContext& context);

// The nodes' vertices through their animation, delayed by `start` and in the frame `frame`. It has no samples if
// nothing moves them. Throws InputError if it would be too large.
MeshAnimation sample_vertices(const Rig& rig, std::span<const std::uint32_t> nodes, double start,
                              const Affine& frame = {});

// Whether a pattern matches the name of the node or of a group that it is in: a node with no faces of its own.
bool node_matches(const MeshFile& file, std::uint32_t node, std::string_view pattern);

// Fails unless the pattern, a text, matches one of the file's nodes that have faces.
void check_matches_a_node(const MeshFile& file, const JsonValue& pattern);

}  // namespace kiln
