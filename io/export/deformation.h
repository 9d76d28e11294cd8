// Deforming shapes, as the formats that can show them need them.
#pragma once

#include "core/geometry/shape.h"
#include "core/scene/timing.h"

namespace kiln {

struct DeformationKey {
  double simulation_time = 0;
  double sample = 0;  // of the shot; fractional between two
};

// The moments of a shot between which a shape's vertices move in straight lines, or every sample if those are fewer.
// Empty if the shape is rigid.
std::vector<DeformationKey> deformation_keys(const Shape& shape, const Timing& timing);

// The rigid shape that a deforming one is at a time on the physics clock.
Shape frozen_at(Shape shape, double time);

// The vertices of a shape's tessellation at a time.
std::vector<Vec3> vertices_at(const Shape& shape, double time, double plane_half_size);

}  // namespace kiln
