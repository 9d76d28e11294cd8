// Shapes of every kind to test with, and a measure of overlap that does not rely on a bake's own contacts.
#pragma once

#include "core/base/random.h"
#include "tests/core/support/bakes.h"

namespace kiln::testing {

Vec3 any_point(RandomStream& random);  // in the cube from -1 to 1
Quat any_rotation(RandomStream& random);

inline Shape shape_of(const Primitive& primitive, const Quat& rotation = {}) { return {{{primitive, {{}, rotation}}}}; }

// Lay a shape's axis along x or z.
inline Quat along_x() { return about_axis_degrees(kUnitZ, 90); }
inline Quat along_z() { return about_axis_degrees(kUnitX, 90); }

Hull prism_of(int sides, double radius, double height);
Mesh cup_of(double radius, double height, double wall);  // a solid with eight sides, centred on the origin
Mesh ring_of(double radius, double tube);                // a solid about the y axis
Mesh terrain_of(int cells, double cell, double roughness, std::uint64_t seed);  // a rough dish

// Rests on level ground with its pivot `radius` above it, and reaches about as far to each side.
struct Specimen {
  std::string name;
  Shape shape;
  bool rolls = false;  // along x
};

std::vector<Specimen> specimens(double radius);

struct Overlap {
  double share = 0;  // of the smaller body's size
  std::string where;
};

// The deepest in any frame, between any two pieces of different bodies.
Overlap deepest_overlap(const Baked& baked);

// The greatest rise from one frame to the next, in joules.
double largest_energy_rise(const Baked& baked);

}  // namespace kiln::testing
