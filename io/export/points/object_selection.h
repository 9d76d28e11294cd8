// An object is a deformable, a set of particles or a liquid.
#pragma once

#include "core/frame/shot.h"

namespace kiln {

// Those of the deformables, and then those of the particles.
std::vector<std::string> object_names(const Shot& shot);

struct ChosenObjects {
  std::vector<std::size_t> deformables, particles;  // into the shot's lists
};

// Those that any of `patterns` (ExportOptions::objects) names or matches, or all if there is no pattern. Throws
// InputError for a pattern that chooses nothing.
ChosenObjects choose_objects(const Shot& shot, const std::vector<std::string>& patterns);

// "2 deformables, 1 set of particles, 1 liquid", leaving out what there is none of.
std::string objects_text(std::size_t deformables, std::size_t particle_sets, std::size_t liquids);
std::string objects_text(const Shot& shot);

}  // namespace kiln
