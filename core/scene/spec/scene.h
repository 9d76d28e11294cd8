// The top level of a scene as its author states it. See key.h.
#pragma once

#include "core/scene/spec/bodies.h"
#include "core/scene/spec/deformables.h"
#include "core/scene/spec/direction.h"
#include "core/scene/spec/forces.h"
#include "core/scene/spec/joints.h"
#include "core/scene/spec/liquids.h"
#include "core/scene/spec/particles.h"
#include "core/scene/spec/settings.h"

namespace kiln::spec {

inline constexpr int kSceneVersion = 1;

struct Include {
  KILN_OBJECT("Include", "Another scene, whose own paths are relative to it.");
  KILN_KEY(FilePath, file, kRequired, "The scene, or a USD or glTF file with physics, relative to this one");
  KILN_KEY(std::string, name, "Goes before the names of what it holds, as in `left/hook`");
  Placement placement;
};

using IncludeEntry = std::variant<FilePath, Include>;

// Of an included file, only the unit and the up axis are read, and they must be the scene's.
struct SceneSettings {
  KILN_KEY_GROUP();
  KILN_KEY(LengthUnit, units, Default{LengthUnit::kMetre}, "The unit of lengths, speeds and accelerations");
  KILN_KEY(UpAxis, up, Default{UpAxis::kY}, "The up axis. Both are right-handed");
  KILN_KEY(Vec3, gravity, kAcceleration, Otherwise{"9.81 m/s² down"}, "The acceleration of free fall");
  KILN_KEY(Time, time, "The frame rate and the length of the shot");
  KILN_KEY(Solver, solver, "Accuracy");
  KILN_KEY(Sleep, sleep, "Whether bodies at rest fall asleep");
  KILN_KEY(Air, air, "For smoke, fire and dust");
  KILN_KEY(Settle, settle, "For `kiln settle`");
  KILN_KEY(Bounds, kill_bounds, "A dynamic body or a deformable vanishes when its centre of mass is outside");
  KILN_KEY(Int, seed, kNonNegative, Default{0}, "Added to every other seed, in included files too");
};

struct Scene {
  KILN_OBJECT("Scene", "The top level of a scene file.");
  KILN_KEY(Int, version, Spelt{"kiln"}, kRequired, Range{1, kSceneVersion}, "The version of the format");
  KILN_KEY(std::string, schema, Spelt{"$schema"}, "Tells an editor where the JSON Schema is. kiln ignores it");
  SceneSettings settings;
  KILN_KEY(OneOrMany<IncludeEntry>, include, "Other scene files");
  KILN_KEY(Named<Material>, materials, "Materials that objects can name");
  KILN_KEY(std::vector<MaterialPair>, material_pairs, "Overrides what happens where two materials meet");
  KILN_KEY(Named<Shape>, shapes, "Shapes that objects can name");
  KILN_KEY(std::vector<BodyEntry>, bodies, Items{0, kMostBodies},
           "Rigid bodies. Required, unless the scene has other objects or includes");
  KILN_KEY(std::vector<Joint>, joints, "Constraints between bodies");
  KILN_KEY(OneOrMany<Glue>, glue, "Breakable bonds between bodies that touch");
  KILN_KEY(std::vector<Spring>, springs, "Springs between bodies");
  KILN_KEY(std::vector<Force>, forces, "Force fields and impulses");
  KILN_KEY(std::vector<Deformable>, deformables, "Ropes, hair, cloth, soft bodies and shells");
  KILN_KEY(std::vector<Particles>, particles, "Grains, sparks, dust, smoke and fire");
  KILN_KEY(std::vector<Liquid>, liquids, "Liquids, which meet bodies and each other");
  KILN_KEY(std::vector<Target>, targets, "Marks that kiln steers bodies to, by changes too small to see");
  KILN_KEY(std::vector<Replay>, replay, "Bodies that follow an approved bake");
  KILN_KEY(std::vector<Outcome>, outcomes, "What must come of a bake, or else it exits with 1");
};

}  // namespace kiln::spec
