#include "io/particles/particle_tables.h"

#include <utility>

#include "io/scene/read_bodies.h"

namespace kiln {

ParticleTables::ParticleTables(const SceneFiles& files, SceneContext& context)
    : files_(files),
      context_(context),
      meshes_(context),
      shapes_(files, meshes_, context),
      own_{.scene = {context.scene.unit, context.scene.up, context.scene.gravity, context.scene.timing},
           .seed = context.seed},
      own_tables_(files, own_) {}

std::uint32_t ParticleTables::material(const JsonValue& value) {
  const std::uint32_t own_index = own_tables_.materials.find(value);
  Material found = own_.scene.materials[own_index];
  std::vector<Material>& materials = context_.scene.materials;
  if (!value.is_text()) found.name = "particle_material_" + std::to_string(materials.size());
  const auto known = value.is_text() ? std::ranges::find(materials, found.name, &Material::name) : materials.end();
  const std::size_t index = known - materials.begin();
  if (index == materials.size()) materials.push_back(std::move(found));
  return index;
}

// Groups get their bits as bodies are read.
CollisionGroups& ParticleTables::groups() {
  if (!std::exchange(has_groups_, true)) read_bodies(files_, own_tables_, own_);
  return own_tables_.groups;
}

}  // namespace kiln
