#pragma once

#include "core/scene/spec/common.h"
#include "core/scene/stage_choice.h"

namespace kiln::spec {

struct Plane {
  KILN_OBJECT("Plane", "An endless floor or wall, solid behind the pivot. It cannot be dynamic.", "plane");
  KILN_KEY(Vec3, normal, Otherwise{"up"}, "The way that it faces");
};

struct Sphere {
  KILN_OBJECT("Sphere", "Centred on the pivot.", "sphere");
  KILN_KEY(double, radius, kRequired, kSizeRange, kLength, "Its radius");
};

struct Box {
  KILN_OBJECT("Box", "Centred on the pivot.", "box");
  KILN_KEY(Vec3, size, kRequired, kSizeRange, kLength, "The three whole edge lengths");
};

struct Capsule {
  KILN_OBJECT("Capsule", "Centred on the pivot, along the up axis.", "capsule");
  KILN_KEY(double, radius, kRequired, kSizeRange, kLength, "Its radius");
  KILN_KEY(double, length, kRequired, kGapRange, kLength, "The distance between the centres of its caps");
  KILN_KEY(double, top_radius, kSizeRange, kLength, Otherwise{"`radius`"}, "That of its upper cap, if it tapers");
};

struct Cylinder {
  KILN_OBJECT("Cylinder", "Centred on the pivot, along the up axis.", "cylinder");
  KILN_KEY(double, radius, kRequired, kSizeRange, kLength, "Its radius");
  KILN_KEY(double, height, kRequired, kSizeRange, kLength, "Its whole height");
};

struct Cone {
  KILN_OBJECT("Cone", "Along the up axis, with the pivot half-way up.", "cone");
  KILN_KEY(double, radius, kRequired, kGapRange, kLength, "Of its base");
  KILN_KEY(double, height, kRequired, kSizeRange, kLength, "Its whole height");
  KILN_KEY(double, top_radius, kGapRange, kLength, Default{0}, "Makes it a tapered cylinder, such as a bucket");
};

struct Hull {
  KILN_OBJECT("Hull", "The convex hull of some points.", "hull");
  KILN_KEY(std::vector<Vec3>, points, kRequired, Items{4}, kCoordinateRange, kLength,
           "At least four, and not all in one plane");
};

struct MeshConventions {
  KILN_KEY_GROUP();
  KILN_KEY(LengthUnit, units, Otherwise{"the file's, or else the scene's"}, "The unit that the file is really in");
  KILN_KEY(UpAxis, up, Otherwise{"the file's, or else the scene's"}, "The file's real up axis");
  KILN_KEY(NumberOrVec3, scale, kCoordinateRange, Default{1}, "Along the scene's axes. A negative factor mirrors");
  KILN_KEY(OneOrMany<std::string>, variants, Otherwise{"the stage's"},
           "For USD: the variants to choose, each as in `/Set/chair{style=tall}`");
  KILN_KEY(Purpose, purpose, Default{Purpose::kRender}, "For USD: whether to take the render or the proxy geometry");
};

struct MeshCollider {
  KILN_KEY_GROUP();
  KILN_KEY(MeshForm, as, Otherwise{"the cheapest that is true to the mesh"}, "The collider to make of the mesh");
  KILN_KEY(double, tolerance, Range{1e-3, 1}, Default{0.01},
           "For `decomposed`: how far a hull may stand out from the mesh, as a share of the mesh's diagonal");
  KILN_KEY(Int, max_hulls, Range{1, 4096}, Otherwise{"64, or 512 with `tolerance`"},
           "For `decomposed`: the most convex hulls. It comes before `tolerance`");
};

struct MeshKeyframe {
  KILN_OBJECT("Mesh keyframe", "With neither `vertices` nor `file`, it is the mesh itself.");
  KILN_KEY(Moment, time, kRequired, kKeyTimeRange, kSeconds, "Later than the keyframe before");
  KILN_KEY(std::vector<Vec3>, vertices, kCoordinateRange, kLength, "As many as the mesh has");
  KILN_KEY(FilePath, file, "The mesh in this pose");
  KILN_KEY(NumberOrVec3, scale, kCoordinateRange, Default{1}, "Scales this pose. It cannot mirror");
};

struct Deformation {
  KILN_OBJECT("Mesh deformation", "Give one of `clip`, `keys` and `files`.");
  KILN_KEY(std::string, clip, "The animation in the file to play");
  KILN_KEY(std::vector<MeshKeyframe>, keys, Items{1}, "Poses of the mesh");
  KILN_KEY(OneOrMany<FilePath>, files, Items{1}, "A file for each frame: a list, or a pattern such as `wave_####.obj`");
  KILN_KEY(double, fps, kFpsRange, Otherwise{"the scene's"}, "The frame rate of `files`");
  KILN_KEY(Moment, start, kKeyTimeRange, kSeconds, Default{0}, "Delays the animation");
};

using Corners = std::array<Int, 3>;
using Deform = std::variant<bool, Deformation>;

struct Mesh {
  KILN_OBJECT("Mesh", "Triangles, from a file or given in place.", "mesh");
  KILN_KEY(FilePath, file, "A mesh file, relative to the scene. Its origin is the pivot");
  KILN_KEY(Name, node, Otherwise{"all"}, "The nodes of the file to use, by name or pattern");
  KILN_KEY(std::vector<Vec3>, vertices, Items{3}, kCoordinateRange, kLength, "Instead of `file`");
  KILN_KEY(std::vector<Corners>, triangles, Range{0, 4e9}, "Three vertex numbers for each, counted from 0");
  MeshConventions conventions;
  MeshCollider collider;
  KILN_KEY(Deform, deform, Otherwise{"a kinematic body plays skins and morphs"},
           "Animates a static or kinematic mesh. `true` plays all of the file's animation, and `false` none");
};

struct HeightField {
  KILN_OBJECT("Height field", "Terrain, centred on the pivot.", "heightfield");
  KILN_KEY(std::vector<std::vector<double>>, heights, Items{2}, kLength, "Rows of heights");
  KILN_KEY(FilePath, file, "Instead of `heights`: an image, from 0 for black to 1 for white, or a table of numbers");
  KILN_KEY(Pair, size, kSizeRange, kLength, Written{"[width, depth]"}, "The extent of the whole field");
  KILN_KEY(double, spacing, kSizeRange, kLength, Default{1}, "Instead of `size`: the distance between samples");
  KILN_KEY(double, height_scale, Default{1}, "Multiplies every height");
};

struct Compound;
using Shape = std::variant<Plane, Sphere, Box, Capsule, Cylinder, Cone, Hull, Mesh, HeightField, Compound>;
using ShapeRef = std::variant<Name, Shape>;  // the name of one of the scene's shapes, or one in place

struct CompoundPart {
  KILN_OBJECT("Compound part", "");
  KILN_KEY(ShapeRef, shape, kRequired, "It may be a compound too");
  Placement placement;
};

struct Compound {
  KILN_OBJECT("Compound", "Shapes that move as one. Where they overlap, the volume counts once.", "compound");
  KILN_KEY(std::vector<CompoundPart>, parts, kRequired, Items{1}, "Its parts");
};

}  // namespace kiln::spec
