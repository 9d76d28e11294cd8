#pragma once

#include "core/scene/deformables.h"
#include "core/scene/spec/materials.h"
#include "core/scene/spec/shapes.h"

namespace kiln::spec {

inline constexpr Range kStiffnessRange{1e-12, 1e15};
inline constexpr Range kSpreadMassRange{1e-12, 1e9};  // for a length or an area

enum class PaintChannel : std::uint8_t { kGrey, kRed, kGreen, kBlue, kAlpha };
KILN_WORDS(PaintChannel, "grey", "red", "green", "blue", "alpha")

struct Pin {
  KILN_OBJECT("Pin",
              "Holds points of a deformable. Give one of `at`, `region` and `points`, or `max_distance` for all.");
  KILN_KEY(Names, at, Items{1}, "Named points, such as `start`, `ends`, `top`, `top_left`, `corners` or `edges`");
  KILN_KEY(Region, region, "The points that start inside it");
  KILN_KEY(std::vector<Int>, points, Items{1}, Range{0, kMostDeformablePoints},
           "Their numbers, counted from 0. For a sheet from a file, those of its vertices");
  KILN_KEY(Name, body, Otherwise{"the world"},
           "A body, an import or another deformable. They follow its surface if that deforms, and pull on it in turn");
  KILN_KEY(Name, bone, "They follow this bone of the body's skin. It needs no `body` if only one character has it");
  KILN_KEY(std::vector<Keyframe>, keys, "Instead of `body`: they move as this frame does from its pose at time 0");
  KILN_KEY(KeyInterpolation, interpolation, Default{KeyInterpolation::kLinear}, "Between the keyframes");
  KILN_KEY(bool, clamp, Default{false}, "Also holds a rope's direction and twist there");
  KILN_KEY(Moment, release_time, kTimeRange, kSeconds, Default{kInfinity}, "When it lets go");
  KILN_KEY(double, stiffness, kStiffnessRange, kNewtonsPerMetre, Otherwise{"it does not give"},
           "Makes it a spring, which its points share");
  KILN_KEY(double, damping, kNonNegative, Unit{"N s/m"}, Otherwise{"`stiffness` times `damping_time`"},
           "Of that spring");
  KILN_KEY(double, max_distance, kNonNegative, kLength,
           "Its points are free within this distance of their goals. On a skin, those are the skinned shape");
  KILN_KEY(PaintChannel, paint, "The part of the vertex colour that scales `max_distance`. Black holds a point fast");
};

struct AnyDeformable {
  KILN_KEY_GROUP("Every deformable", "Its points and its shape are in its own frame, which `position` places.");
  KILN_KEY(std::string, name, Otherwise{"by its type and place, as `cloth_0`"}, "Unique in the scene");
  KILN_KEY(MaterialRef, material, Otherwise{"`default`"},
           "For friction, colour and `linear_damping`, and for the density of a rope or a soft body");
  Placement placement;
  KILN_KEY(Vec3, velocity, kSpeed, Default{0}, "At the start");
  KILN_KEY(Vec3, angular_velocity, kRadiansPerSecond, Default{0}, "About world axes through the mean of its points");
  KILN_KEY(double, damping_time, Range{0, 1000}, kSeconds, Default{0.004},
           "Internal damping. A vibration of f Hz gets a damping ratio of π f times this; a fall or a spin gets none");
  KILN_KEY(double, drag_coefficient, Range{0, 100}, Default{Aerodynamics().drag_coefficient}, "In wind");
  KILN_KEY(double, lift_coefficient, Range{0, 100}, Default{Aerodynamics().lift_coefficient}, "In wind");
  KILN_KEY(std::vector<Pin>, pins, "A point belongs to the first pin that chooses it");
  KILN_KEY(bool, self_collision, Otherwise{"`true`; `false` for hair"}, "Whether it collides with itself");
  CollisionFilter filter;
};

struct Rod {
  KILN_KEY_GROUP("Rope and hair strands", "");
  KILN_KEY(Int, segments, Range{1, kMostRopeSegments}, Otherwise{"up to 50 for a rope, 8 for hair"},
           "Of one strand. A rope with `points` has one between each two, unless this is given");
  KILN_KEY(double, radius, kSizeRange, kLength, Otherwise{"5 mm for a rope, 1 mm for hair"}, "Of a strand");
  KILN_KEY(double, mass_per_length, kSpreadMassRange, Unit{"kg/m", -1}, Otherwise{"from the density"}, "Of a strand");
  KILN_KEY(double, youngs_modulus, kStiffnessRange, kPascals, "Makes it a solid rod, and sets the three stiffnesses");
  KILN_KEY(double, stretch_stiffness, kStiffnessRange, kNewtons, Otherwise{"it does not stretch"},
           "EA: the force that would double its length");
  KILN_KEY(double, bend_stiffness, kNonNegative, Unit{"N m²", 3}, Otherwise{"as a rod of 1 MPa; 30 MPa for hair"},
           "EI: the torque that bends it to a radius of 1 m");
  KILN_KEY(double, twist_stiffness, kNonNegative, Unit{"N m²", 3}, Otherwise{"EI / 1.3"},
           "GJ: the torque that twists it by 1 rad in each metre");
};

struct Rope {
  KILN_OBJECT("Rope", "A strand that bends and twists. Give `from` and `to`, or `points`.", "rope");
  KILN_KEY(Vec3, from, kCoordinateRange, kLength, "Its start");
  KILN_KEY(Vec3, to, kCoordinateRange, kLength, "Its end");
  KILN_KEY(double, length, kSizeRange, kLength, Otherwise{"their distance"}, "A longer rope starts as it would hang");
  KILN_KEY(std::vector<Vec3>, points, Items{2, kMostRopeSegments + 1}, kCoordinateRange, kLength, "Its path");
  KILN_KEY(bool, rests_straight, Default{true}, "`false` makes it spring back to its first form, as a coil does");
  Rod rod;
  AnyDeformable common;
};

struct Hair {
  KILN_OBJECT("Hair", "Strands that grow from a surface. Give `body` or `shape`.", "hair");
  KILN_KEY(Name, body, "It grows on this body or character, which places and carries it");
  KILN_KEY(ShapeRef, shape, "It grows on this shape, which is fixed in the world and neither shows nor collides");
  KILN_KEY(Region, region, Otherwise{"everywhere"}, "Where in the world its roots may be");
  KILN_KEY(Int, count, Range{1, 100'000}, Default{200}, "Strands, at random places at least 2.5 radii apart");
  KILN_KEY(double, length, kRequired, kSizeRange, kLength, "Of a strand");
  KILN_KEY(double, length_variation, Range{0, 0.9}, Default{0}, "The share by which a strand may be shorter");
  KILN_KEY(Vec3, comb, Default{0}, "Leans the strands, in the surface's frame. A length of 1 leans them up to 45°");
  KILN_KEY(Int, seed, kNonNegative, Default{0}, "Another seed gives other roots");
  Rod rod;
  AnyDeformable common;
};

struct SheetMesh {
  KILN_KEY_GROUP();
  KILN_KEY(double, edge_length, kSizeRange, kLength, Otherwise{"a mesh stays as it is"},
           "Longer edges of `shape` are divided. A sheet bends only between its faces");
  KILN_KEY(double, thickness, kSizeRange, kLength, Otherwise{"2 mm, or less for small triangles"},
           "The distance that contact keeps between layers. Keep it below the width of a triangle");
};

enum class Fabric : std::uint8_t { kCotton, kSilk, kNylon, kDenim, kCanvas, kLeather, kRubber };
KILN_WORDS(Fabric, "cotton", "silk", "nylon", "denim", "canvas", "leather", "rubber")

inline constexpr Unit kAreaDensity{"kg/m²", -2};
inline constexpr Otherwise kByFabric{"by `fabric`"};
using CellCounts = std::array<Int, 2>;
using Resolution = std::variant<Int, CellCounts>;

struct Cloth {
  KILN_OBJECT("Cloth", "A woven sheet. Give `size` or `shape`.", "cloth");
  KILN_KEY(Pair, size, kSizeRange, kLength, Written{"[width, height]"}, "Makes a rectangle, with its width along x");
  KILN_KEY(Resolution, resolution, Range{1, 1000}, Default{32}, "Cells along its longer side, or `[across, along]`");
  KILN_KEY(bool, upright, Default{false}, "Stands the rectangle up. Lying level, its top is to -z, or +y if z is up");
  KILN_KEY(ShapeRef, shape, "A mesh, or the surface of any other shape but a plane");
  SheetMesh mesh;
  KILN_KEY(Fabric, fabric, Default{Fabric::kCotton}, "Supplies the mass and the stiffnesses");
  KILN_KEY(double, mass_per_area, kSpreadMassRange, kAreaDensity, kByFabric, "Its weight");
  KILN_KEY(double, stretch_stiffness, kStiffnessRange, kNewtonsPerMetre, kByFabric,
           "The force on each metre of width that would double its length along the threads");
  KILN_KEY(double, shear_stiffness, kStiffnessRange, kNewtonsPerMetre, kByFabric,
           "The same for the angle between the threads, in radians");
  KILN_KEY(double, bend_stiffness, kNonNegative, kNewtonMetres, kByFabric,
           "The torque on each metre of width that bends it to a radius of 1 m");
  KILN_KEY(Vec3, warp, Otherwise{"x"}, "Threads run along this direction, as it falls on each triangle, and across it");
  KILN_KEY(bool, rests_flat, Otherwise{"`true` for a rectangle"},
           "`false` makes it keep the folds that it starts with");
  KILN_KEY(double, tear_strain, Range{1e-3, 100}, Default{kInfinity}, "It tears where it is stretched by this share");
  AnyDeformable common;
};

struct SoftBody {
  KILN_OBJECT("Soft body", "An elastic solid, filled with tetrahedra.", "soft_body");
  KILN_KEY(ShapeRef, shape, kRequired, "Any solid. A mesh's holes are filled");
  KILN_KEY(ShapeRef, display, Otherwise{"`shape`"}, "What exports show. It must lie in or near the shape");
  KILN_KEY(double, cell_size, kSizeRange, kLength, Otherwise{"about 200 cells fill it"}, "A cell is five tetrahedra");
  KILN_KEY(double, youngs_modulus, kStiffnessRange, kPascals, Default{1e5},
           "Its stiffness. Jelly has about 10,000, and rubber 1,000,000 or more");
  KILN_KEY(double, poissons_ratio, Range{0, 0.49}, Default{0.3}, "At 0.49 it nearly keeps its volume");
  KILN_KEY(double, yield_stress, kStiffnessRange, kPascals, Default{kInfinity},
           "Beyond it, it stays deformed like clay");
  KILN_KEY(Vec3, squash, Range{-10, 10}, "It starts scaled by these along its own axes, and springs back");
  AnyDeformable common;
};

struct Shell {
  KILN_OBJECT("Shell", "A skin around gas, such as a ball or a balloon.", "shell");
  KILN_KEY(ShapeRef, shape, kRequired, "Any closed surface");
  SheetMesh mesh;
  KILN_KEY(double, pressure, kNonNegative, kPascals, Default{1000},
           "Above the air's, in the form that it starts in. It swells by at most 1% for each 1,000 Pa");
  KILN_KEY(double, mass_per_area, kSpreadMassRange, kAreaDensity, Default{0.5}, "Of the skin");
  KILN_KEY(double, stretch_stiffness, kStiffnessRange, kNewtonsPerMetre, Default{5000}, "As for cloth");
  KILN_KEY(double, bend_stiffness, kNonNegative, kNewtonMetres, Default{1e-4}, "As for cloth");
  AnyDeformable common;
};

using Deformable = std::variant<Rope, Hair, Cloth, SoftBody, Shell>;

}  // namespace kiln::spec
