// Where the goals of pins are at a time, apart from how their bodies move.
#pragma once

#include "core/scene/deformables.h"

namespace kiln {

// Linear between the keys, of which there is at least one. The first and the last hold beyond their times.
Pose pose_between(std::span<const Key> keys, double time);

// Its x runs along the first side, and its z is the normal. The corners are the matrix's columns.
Mat3 triangle_axes(const Mat3& corners);

// The corners of a triangle of the mesh, in the mesh's frame.
Mat3 corners_at(const MeshAnimation& animation, const Triangle& triangle, double time);

// The goal, with the axes of its triangle.
Pose goal_at(const SurfaceGoals& goals, std::size_t index, double time);

}  // namespace kiln
