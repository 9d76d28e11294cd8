// What `kiln check` has to say about a scene that is valid but may not be what its author meant.
#pragma once

#include "core/scene/deformables.h"
#include "io/scene/read_scene.h"

namespace kiln {

struct Advice {
  std::string kind;     // a stable word for scripts
  std::string message;  // what is wrong, and then the fix
  BodyId a = kNone, b = kNone;
  std::string object;  // the deformable that it is about
};

std::vector<Advice> advise(const LoadedScene& loaded);

// The parts of `advise`. Advice on a shape is given once, for the first body that has it.
void advise_on_shapes(const SceneDescription& scene, std::vector<Advice>& advice);
void advise_on_placement(const SceneDescription& scene, std::vector<Advice>& advice);
void advise_on_deformables(const SceneDescription& scene, std::vector<Advice>& advice);
void advise_on_pins(const DeformableDescription& item, const SceneDescription& scene, std::vector<Advice>& advice);

// What follows a name in the advice on something that has these bounds, if they suggest a wrong unit.
std::optional<std::string> unlikely_size(const Aabb& bounds, LengthUnit unit);

}  // namespace kiln
