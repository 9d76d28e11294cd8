// What deforms a stage's mesh: a skin, blend shapes, or points that have time samples.
#pragma once

#include "core/scene/mesh_file.h"
#include "io/usd/reply.h"

namespace kiln::usd {

std::vector<MeshFile::Bone> bones_in(const Reply& skin, std::size_t vertices, std::size_t nodes);

struct Morphs {
  std::vector<std::vector<Vec3>> targets;
  std::vector<double> times;  // none if the weights do not change
  std::function<std::vector<double>(double)> weights;
};

// Each sample of the points becomes a target, ahead of the blend shapes. Either may be null.
Morphs morphs_in(const Reply& samples, const Reply& blend_shapes, const std::vector<Vec3>& rest);

}  // namespace kiln::usd
