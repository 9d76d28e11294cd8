// Buoyancy and drag in water with waves.
#pragma once

#include "core/forces/hollows.h"
#include "core/forces/load.h"
#include "core/scene/forces.h"

namespace kiln {

// What water needs to know of a shape, in the frame of its pivot.
struct FloatingShape {
  struct Piece {
    Part part;
    double volume = 0;
    Vec3 centre;
    double radius = 0;  // of a sphere about the centre that holds the part
    Mat3 gyration;      // its inertia over its mass
    // A hull that stands for a piece of a decomposed solid is larger than that piece, and has another centre.
    double fill = 1;
    Vec3 outline_centre;   // in the primitive's frame
    double thickness = 0;  // of a soup's shell
  };

  std::vector<Piece> pieces;
  double size = 0;  // the edge of a cube of the same volume

  Hollows hollows;
  Piece envelope;  // their convex hull, whose size and spread stand for those of the dry basins

  FloatingShape() = default;
  explicit FloatingShape(const Shape& shape);

  double radius_about(const Vec3& point) const;
};

struct Surroundings {
  Vec3 gravity, up;
};

double highest_crest(const Water& water);

// The height of the surface over a point.
double water_level(const Water& water, const Vec3& point, double time);

// The surface as the shape's hollows meet it.
Waterline waterline_of(const Water& water, const Vec3& up, const FloatingShape& shape, const Pose& pivot, double time);

Load water_load(const Water& water, const Surroundings& surroundings, const Subject& body, double time);

}  // namespace kiln
