#pragma once

#include "io/scene/scene_tables.h"

namespace kiln {

// The materials, shapes and collision groups that particles share with bodies. Names are looked up in a scene of its
// own, since the real one already has its named materials.
class ParticleTables {
 public:
  ParticleTables(const SceneFiles& files, SceneContext& context);

  ShapeTable& shapes() { return shapes_; }
  std::uint32_t material(const JsonValue& value);
  CollisionGroups& groups();

 private:
  const SceneFiles& files_;
  SceneContext& context_;
  MeshReader meshes_;
  ShapeTable shapes_;
  SceneContext own_;
  SceneTables own_tables_;
  bool has_groups_ = false;
};

}  // namespace kiln
