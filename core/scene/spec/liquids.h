#pragma once

#include "core/scene/spec/shapes.h"

namespace kiln::spec {

struct Fill {
  KILN_OBJECT("Liquid fill", "A volume that is full at the start. Give `min` and `max`, or `shape`.");
  KILN_KEY(Vec3, min, kLength, "The low corner of a box");
  KILN_KEY(Vec3, max, kLength, "The high corner of a box");
  KILN_KEY(ShapeRef, shape, "Any shape that encloses a volume");
  Placement placement;
  KILN_KEY(Vec3, velocity, kSpeed, Default{0}, "At the start");
};

struct Inflow {
  KILN_OBJECT("Liquid inflow", "An opening that pours. Give `radius` or `size`.");
  KILN_KEY(Vec3, position, kRequired, kLength, "The middle of the opening");
  KILN_KEY(Vec3, velocity, kRequired, kSpeed, "Of the liquid. The opening faces that way");
  KILN_KEY(double, radius, kSizeRange, kLength, "Of a round opening");
  KILN_KEY(Pair, size, kSizeRange, kLength, Written{"[width, height]"}, "Of a rectangular one");
  Interval interval;
};

struct Liquid {
  KILN_OBJECT("Liquid", "A liquid needs a fill or an inflow.");
  KILN_KEY(std::string, name, kRequired, "Unique in the scene");
  KILN_KEY(double, spacing, kRequired, kSizeRange, kLength,
           "The distance between its particles. All the liquids of a scene must have the same");
  KILN_KEY(double, density, Range{1, 1e6}, kDensity, Default{1000},
           "Bodies that are less dense float. Sand has about 1600");
  KILN_KEY(double, viscosity, Range{0, 1e6}, Unit{"Pa s", -1}, Default{0.001}, "Oil has about 0.1, and honey 10");
  KILN_KEY(double, surface_tension, Range{0, 1e6}, kNewtonsPerMetre, Default{0},
           "Water has 0.072, which shows only at a spacing of a few millimetres");
  KILN_KEY(double, friction_angle, Range{0, 60}, kDegrees, Default{0},
           "Above 0 it is granular, and heaps at this angle. Dry sand has about 31");
  KILN_KEY(double, cohesion, Range{0, 1e9}, kPascals, Default{0},
           "The shear that it bears under no pressure, if it is granular. Wet sand has about 1000, and snow 300");
  KILN_KEY(Colour, colour, Alias{"color"}, kZeroToOne, kColourForms, Otherwise{"blue; sandy if it is granular"},
           "The sRGB colour in exports");
  KILN_KEY(bool, surface, Default{true}, "Whether each frame has a closed mesh of it");
  KILN_KEY(std::vector<Fill>, fills, "Where it is at the start");
  KILN_KEY(std::vector<Inflow>, inflows, "Where it pours in");
  CollisionFilter filter;
};

}  // namespace kiln::spec
