// What a particle of debris shows: a shape at its position, scaled by its width. A frame holds only how far it has
// tumbled, and the rest follows from its id.
#pragma once

#include "core/frame/points.h"
#include "core/math/quat.h"

namespace kiln {

// Into ShotParticles::debris_shapes.
std::uint32_t debris_choice(const ShotParticles& item, std::uint64_t id);

// It starts at a random rotation, and turns through one radian for each of `turn`. It never flips its sign.
Quat debris_rotation(const ShotParticles& item, std::uint64_t id, double turn);

}  // namespace kiln
