// Shapes and joints as prims of UsdPhysics.
#pragma once

#include "core/scene/scene.h"
#include "io/export/usd/usda_writer.h"

namespace kiln {

std::string usd_schemas(const std::vector<std::string>& names);  // as metadata

// The open prim's transform. With `has_scale`, its xformOp:scale comes first.
void write_placement(UsdaWriter& layer, const Pose& pose, bool has_scale = false);

// A collider for each part. Other engines need a concave mesh that moves to be decomposed.
void write_colliders(UsdaWriter& layer, const Shape& shape, bool is_dynamic);

// What UsdPhysics has no words for; or nothing. A gear is left out whole.
std::string_view what_usd_lacks(const JointDescription& joint);

// `paths` are those of the bodies' prims, with their brackets.
void write_joint(UsdaWriter& layer, const std::string& name, const JointDescription& joint,
                 const SceneDescription& scene, std::span<const std::string> paths);

}  // namespace kiln
