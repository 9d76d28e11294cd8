#pragma once

#include "io/scene/collision_groups.h"
#include "io/scene/read_materials.h"
#include "io/scene/read_shapes.h"

namespace kiln {

// What bodies and other objects refer to by name, and share.
struct SceneTables {
  SceneTables(const SceneFiles& files, SceneContext& context)
      : materials(files, context), meshes(context), shapes(files, meshes, context) {}
  SceneTables(const SceneTables&) = delete;
  SceneTables& operator=(const SceneTables&) = delete;

  MaterialTable materials;
  MeshReader meshes;
  ShapeTable shapes;
  CollisionGroups groups;
};

}  // namespace kiln
