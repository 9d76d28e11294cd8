#pragma once

#include "core/scene/spec/materials.h"
#include "core/scene/spec/ragdolls.h"
#include "core/scene/spec/shapes.h"

namespace kiln::spec {

struct GlueRelease {
  KILN_OBJECT("Glue release", "Bonds let go as a front from `point` reaches their centroids, whatever their load.");
  KILN_KEY(Moment, time, kRequired, kTimeRange, kSeconds, "When the front starts");
  KILN_KEY(Vec3, point, kLength, "Where it starts, in the world at time 0. It is needed with `speed` or `radius`");
  KILN_KEY(double, speed, kPositive, kSpeed, Otherwise{"at once"}, "How fast it spreads");
  KILN_KEY(double, radius, kPositive, kLength, Otherwise{"everywhere"}, "How far it spreads");
};

struct GlueChunks {
  KILN_OBJECT("Glue chunks", "Connected groups of the glued bodies, which come off whole and can break again.");
  KILN_KEY(Int, count, kRequired, Range{1, kMostBodies}, "The number of chunks");
  KILN_KEY(double, strength, kPositive, kPascals, Otherwise{"twice the glue's"}, "Of the bonds inside a chunk");
  KILN_KEY(double, delay, kTimeRange, kSeconds, Default{0.1},
           "No load breaks a chunk until this long after it first loses a bond. At 0, only `strength` keeps it whole");
  KILN_KEY(Int, seed, kNonNegative, Default{0}, "Another seed gives other chunks");
};

struct GlueBonds {
  KILN_KEY_GROUP();
  KILN_KEY(double, strength, kRequired, kPositive, kPascals, "The stress at which a bond breaks");
  KILN_KEY(Names, to, "Other bodies, such as the ground, that they also bond to. These do not bond with each other");
  KILN_KEY(double, gap, kGapRange, kLength, Otherwise{"1/1000 of the smaller body's diagonal"},
           "How far two faces may be apart, or overlap, and still bond");
  KILN_KEY(Moment, hold_until, kTimeRange, kSeconds, Default{0}, "No load breaks a bond before then");
  KILN_KEY(OneOrMany<GlueRelease>, release, "Lets bonds go on cue, even while they hold");
  KILN_KEY(GlueChunks, chunks, Written{R"(an object such as {"count": 8})"}, "Makes it break in two stages");
};

struct Glue {
  KILN_OBJECT("Glue", "Bonds bodies where their faces touch, until the load breaks the bond.");
  KILN_KEY(Names, bodies, kRequired, "The bodies that bond with each other, by name or pattern");
  GlueBonds bonds;
};

struct FractureGlue {
  KILN_OBJECT("Fracture glue", "Bonds the pieces of one fracture.");
  GlueBonds bonds;
};

struct FractureFocus {
  KILN_OBJECT("Fracture focus", "A ball in which the pieces get smaller towards the middle.");
  KILN_KEY(Vec3, point, kRequired, kLength, "Its centre, in the world at time 0");
  KILN_KEY(double, radius, kRequired, kSizeRange, kLength, "Its radius");
  KILN_KEY(double, share, kZeroToOne, Default{0.5}, "The share of the pieces that are gathered in it");
};

using StrengthOrGlue = std::variant<double, FractureGlue>;

enum class CrackPattern : std::uint8_t { kVoronoi, kRadial, kSplinters };
KILN_WORDS(CrackPattern, "voronoi", "radial", "splinters")

enum class FractureMethod : std::uint8_t { kPattern, kPeridynamic };
KILN_WORDS(FractureMethod, "pattern", "peridynamic")

enum class BrittlePreset : std::uint8_t { kGlass, kCeramic, kStone, kConcrete };
KILN_WORDS(BrittlePreset, "glass", "ceramic", "stone", "concrete")

struct Brittleness {
  KILN_KEY_GROUP();
  KILN_KEY(BrittlePreset, preset,
           "For `peridynamic`: sets the next three keys, and the density if the body has no material");
  KILN_KEY(double, youngs_modulus, Range{1, 1e14}, kPascals, "For `peridynamic`: the stiffness");
  KILN_KEY(double, fracture_energy, Range{1e-6, 1e9}, Unit{"J/m²"},
           "For `peridynamic`: what a crack takes for its area");
  KILN_KEY(double, strength, Range{0, 1e12}, kPascals, Otherwise{"the preset's, or 0"},
           "For `peridynamic`: no lower tension starts a crack");
  KILN_KEY(double, spacing, kSizeRange, kLength, Otherwise{"by the body's size and thickness"},
           "For `peridynamic`: between the points at which stress is solved");
};

struct Fracture {
  KILN_OBJECT("Fracture", "Cuts a body into pieces, or makes it brittle.");
  KILN_KEY(FractureMethod, method, Default{FractureMethod::kPattern},
           "`pattern` cuts it before the simulation starts. With `peridynamic` it is whole until a blow cracks it");
  Brittleness brittleness;
  KILN_KEY(Int, pieces, Range{1, kMostCells},
           "The number of cells that a pattern has, which is required. For `peridynamic`, "
           "the most pieces that one blow makes, by default 400");
  KILN_KEY(CrackPattern, pattern, Default{CrackPattern::kVoronoi},
           "`voronoi` for stone, `radial` for a pane of glass, and `splinters` for wood");
  KILN_KEY(Vec3, impact, kCoordinateRange, kLength, Otherwise{"the point of `focus`, or the body's middle"},
           "Where `radial` cracks start, in the world at time 0");
  KILN_KEY(Vec3, normal, kCoordinateRange, Otherwise{"the body's thinnest direction"},
           "The way that `radial` cracks go through the pane, in the pivot's frame");
  KILN_KEY(Vec3, grain, kCoordinateRange, Otherwise{"the body's longest direction"},
           "The way that `splinters` run, in the pivot's frame");
  KILN_KEY(double, elongation, Range{1, 100}, Default{8}, "How many times as long as wide `splinters` are");
  KILN_KEY(double, roughness, kZeroToOne, Default{0}, "How uneven the cracks look in exports. It changes no motion");
  KILN_KEY(double, detail, kSizeRange, kLength, Otherwise{"by the size and number of the pieces"},
           "The width of the triangles of rough cracks");
  KILN_KEY(Int, seed, Range{0, 0x1p48}, Default{0}, "Another seed gives another pattern");
  KILN_KEY(FractureFocus, focus, "Where the pieces are smaller");
  KILN_KEY(MaterialRef, inner_material, Otherwise{"`NAME_inner`, a paler copy of the body's"},
           "How the cut faces look in exports");
  KILN_KEY(StrengthOrGlue, glue, kPositive, kPascals,
           Written{R"(a strength in pascals, or {"strength": ..., "to": ...})"},
           "Holds the pieces together. A number is its `strength`");
};

inline constexpr Range kCountRange{1, kMostBodies};
using GridCounts = std::array<Int, 3>;

struct Grid {
  KILN_OBJECT("Grid", "Copies on a grid. The first is at the body's `position`.");
  KILN_KEY(GridCounts, count, kRequired, kCountRange, Written{"[x, y, z]"}, "The number of copies along each axis");
  KILN_KEY(NumberOrVec3, spacing, kLength, Otherwise{"so that they just keep clear"}, "From one copy to the next");
  KILN_KEY(NumberOrVec3, jitter, kNonNegative, kLength, Default{0}, "The most that a copy is moved each way");
  KILN_KEY(bool, tumble, Default{false}, "Turns each copy at random");
  KILN_KEY(Int, seed, kNonNegative, Default{0}, "Another seed gives another layout");
};

enum class StackPattern : std::uint8_t { kAligned, kBrick, kPyramid };
KILN_WORDS(StackPattern, "aligned", "brick", "pyramid")

struct Stack {
  KILN_OBJECT("Stack", "The lowest level is centred on the body's `position`, and its `rotation` turns the stack.");
  KILN_KEY(Int, levels, kRequired, kCountRange, "The number of levels");
  KILN_KEY(Int, width, kCountRange, Otherwise{"1, or `levels` for a pyramid"}, "Copies along x");
  KILN_KEY(Int, depth, kCountRange, Default{1}, "Copies along the other level axis");
  KILN_KEY(StackPattern, pattern, Default{StackPattern::kAligned},
           "`brick` makes every other level one shorter, and `pyramid` each level one shorter and shallower");
  KILN_KEY(double, gap, kNonNegative, kLength, Otherwise{"twice the jitter"}, "Between neighbours in a level");
  KILN_KEY(double, jitter, kNonNegative, kLength, Default{0}, "The most that a copy is moved sideways");
  KILN_KEY(Int, seed, kNonNegative, Default{0}, "Another seed gives another layout");
};

struct Scatter {
  KILN_OBJECT("Scatter", "Copies at random places, clear of each other.");
  KILN_KEY(Int, count, kRequired, kCountRange, "The number of copies. It is an error if they find no room");
  KILN_KEY(Bounds, region, kRequired,
           "Offset by the body's `position`. Copies lie within it, or on its middle where it is thinner than they are");
  KILN_KEY(double, gap, kNonNegative, kLength, Default{0}, "The least distance between copies");
  KILN_KEY(bool, tumble, Default{true}, "Turns each copy at random");
  KILN_KEY(Int, seed, kNonNegative, Default{0}, "Another seed gives another layout");
};

using Inertia = std::variant<Vec3, std::array<Vec3, 3>>;

struct BodySettings {
  KILN_KEY_GROUP("Body settings", "The keys of a body, of an import and of an import's rule.");
  KILN_KEY(BodyType, type, Otherwise{"`dynamic`; `kinematic` for an animated node; `static` for a trigger"},
           "Whether it is simulated, never moves, or follows keyframes");
  KILN_KEY(ShapeRef, display, Otherwise{"`shape`"}, "The shape that exports show. It never collides");
  KILN_KEY(MaterialRef, material, Otherwise{"`default`"}, "A material, or the name of one or of a preset");
  KILN_KEY(double, mass, kMassRange, kKilograms, Otherwise{"from the density"}, "Its mass");
  KILN_KEY(Vec3, centre_of_mass, Alias{"center_of_mass"}, kLength, Otherwise{"from the shape"}, "In the pivot's frame");
  KILN_KEY(Inertia, inertia, Range{-1e48, 1e48}, Unit{"kg m²", 2}, Otherwise{"from the shape and the mass"},
           Written{"three moments [xx, yy, zz], or a matrix as three rows"},
           "About the centre of mass, along the pivot's axes");
  KILN_KEY(Vec3, velocity, kSpeed, Default{0},
           "The starting velocity of its centre of mass. A kinematic body without keys keeps it, and its spin");
  KILN_KEY(Vec3, angular_velocity, kRadiansPerSecond, Default{0}, "Its starting spin, about the world's axes");
  KILN_KEY(bool, asleep, Default{false}, "A dynamic body stays still until something wakes it");
  KILN_KEY(KeyInterpolation, interpolation, Default{KeyInterpolation::kLinear}, "Between a kinematic body's keyframes");
  KILN_KEY(Moment, release_time, kTimeRange, kSeconds, Default{kInfinity},
           "When a kinematic body turns dynamic. It keeps its velocity");
  KILN_KEY(Moment, appear_time, kTimeRange, kSeconds, Default{0}, "When it enters the scene");
  KILN_KEY(Moment, vanish_time, kTimeRange, kSeconds, Default{kInfinity}, "When it leaves the scene");
  KILN_KEY(Moment, wake_time, kTimeRange, kSeconds, Default{kInfinity}, "When it wakes, if it is asleep");
  KILN_KEY(Vec3, surface_velocity, kSpeed, Default{0},
           "Makes a conveyor belt. It is in the pivot's frame, and only its part along the surface counts");
  KILN_KEY(double, gravity_factor, Range{-1e6, 1e6}, Default{1},
           "Scales gravity for it: 0 floats, and below 0 it rises");
  CollisionFilter filter;
  KILN_KEY(bool, trigger, Default{false},
           "Makes it a sensor: nothing collides with it, and `enter` and `exit` events tell what passes");
  KILN_KEY(Fracture, fracture, Written{R"(an object such as {"pieces": 100})"}, "Cuts the body into pieces");
};

struct Body {
  KILN_OBJECT("Body", "A rigid body, or many copies of one.");
  KILN_KEY(std::string, name, Otherwise{"`body_N`, by its place in the list"}, "Unique in the scene");
  KILN_KEY(ShapeRef, shape, kRequired, Written{R"(a name, or a shape such as {"type": "sphere", "radius": 1})"},
           "Its collider: a shape, or the name of one");
  Placement placement;
  KILN_KEY(std::vector<Keyframe>, keys, "A kinematic body's poses. The first and the last hold beyond their times");
  KILN_KEY(Grid, grid, "Makes copies on a grid");
  KILN_KEY(Stack, stack, "Stacks copies");
  KILN_KEY(Scatter, scatter, "Places copies at random");
  BodySettings settings;
};

struct NodeSettings {
  KILN_KEY_GROUP("Node settings", "What an import, or one of its rules, says of a node.");
  KILN_KEY(ShapeRef, shape, Otherwise{"the node's mesh"}, "Collides in place of the mesh, which is still shown");
  MeshCollider collider;
  KILN_KEY(bool, deform, Default{true}, "`false` keeps a skinned, morphing or scaling node rigid");
  KILN_KEY(bool, skip, Default{false}, "`true` makes no body");
  KILN_KEY(bool, join, Default{false}, "Makes one body of the node, which may be empty, and of all that is below it");
  KILN_KEY(bool, colliders, Otherwise{"as `join`"},
           "Nodes named `UCX_*`, `UBX_*`, `USP_*` or `UCP_*` collide in place of the mesh, and are not shown");
  KILN_KEY(std::string, name_from, Otherwise{"the node's name"},
           "The key in the node's extras, or custom properties, whose value names the body");
  BodySettings body;
};

struct ImportRule {
  KILN_OBJECT("Import rule", "A node takes the first rule that it matches, and from the import what that leaves out.");
  KILN_KEY(Names, match, kRequired, "Patterns for the name of the node, or of a group above it that has no faces");
  KILN_KEY(bool, optional, Default{false}, "`true` lets its patterns match nothing");
  NodeSettings node;
};

enum class RepeatedNames : std::uint8_t { kTagged, kNumbered };
KILN_WORDS(RepeatedNames, "tagged", "numbered")

struct Import {
  KILN_OBJECT(.title = "Import", .description = "Makes a body of each node in a mesh file.", .marker = "import");
  KILN_KEY(FilePath, file, Spelt{"import"}, kRequired, "The mesh file, relative to the scene");
  KILN_KEY(std::string, name, "Goes before each node's name, as in `set/floor`");
  Placement placement;
  MeshConventions conventions;
  KILN_KEY(std::string, clip, Otherwise{"for each node, the first that moves it"}, "The animation in the file to play");
  KILN_KEY(Moment, start, kKeyTimeRange, kSeconds, Default{0}, "Delays the animation");
  KILN_KEY(RepeatedNames, repeated_names, Default{RepeatedNames::kTagged},
           "How nodes of one name are told apart: by their placement, as `Book@5d1c07e2`, or their order, as `Book_2`");
  KILN_KEY(std::vector<ImportRule>, rules, "Settings for some of the nodes");
  KILN_KEY(Ragdoll, ragdoll, Written{R"(an object such as {"release_time": 1.2})"},
           "Simulates the file's skinned character, with a body for each bone");
  KILN_KEY(bool, physics, Default{false},
           "Takes bodies, colliders and joints from the file's UsdPhysics or KHR_physics_rigid_bodies");
  NodeSettings node;
};

using BodyEntry = std::variant<Body, Import>;

inline bool is_brittle(const BodySettings& body) {
  return body.fracture.given() && *body.fracture->method == FractureMethod::kPeridynamic;
}

// Whether pieces take its place from the start.
inline bool is_precut(const BodySettings& body) { return body.fracture.given() && !is_brittle(body); }

}  // namespace kiln::spec
