// What `kiln check` lists of the objects that are not rigid bodies.
#pragma once

#include "core/scene/scene.h"

namespace kiln {

struct ObjectFacts {
  std::string name, type;
  std::optional<Vec3> size;  // along the world's axes, at the start
  std::optional<double> mass;
  std::optional<std::size_t> points, pinned;
  std::string detail;  // for people
};

std::vector<ObjectFacts> object_facts(const SceneDescription& scene);

}  // namespace kiln
