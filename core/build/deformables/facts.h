// What follows from a deformable's description.
#pragma once

#include "core/scene/deformables.h"

namespace kiln {

std::span<const DeformableDescription> deformables_of(const SceneDescription& scene);

std::string_view kind_word(const DeformableDescription& item);  // hair is a rope
double mass_of(const DeformableDescription& item, const SceneDescription& scene);
const std::vector<Vec3>& first_points(const DeformableDescription& item);
std::size_t segment_count(const DeformableDescription& item);  // 0 but for a rope

// As it is at time 0, if it deforms. A plane has only a piece of itself.
TriangleMesh surface_at_start(const Primitive& primitive);
TriangleMesh surface_at_start(const BodyDescription& body, const SceneDescription& scene);  // in the world

// "50 segments", "2048 triangles" or "640 tetrahedra".
std::string elements_text(const DeformableDescription& item);

}  // namespace kiln
