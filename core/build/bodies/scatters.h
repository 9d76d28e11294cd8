// Lays out all the scatters of one file, which keep clear of each other.
#pragma once

#include "core/scene/scene.h"
#include "core/scene/spec/bodies.h"

namespace kiln {

struct Scattering {
  const spec::Body* given = nullptr;
  Pose pose;
  std::uint32_t shape = 0;
  std::optional<std::vector<Pose>>* poses = nullptr;  // gets those of its copies
};

// The scatterings come in the order of their names, which has no bearing on where their copies go.
void scatter_together(const std::vector<Scattering>& scatterings, const SceneDescription& scene, std::uint64_t seed);

}  // namespace kiln
