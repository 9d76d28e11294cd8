// What exports show for a skin that bodies move.
#pragma once

#include "core/build/characters/bound_skin.h"
#include "core/scene/characters.h"

namespace kiln {

// Its bones are played at `times`, and no body carries them yet. `materials` are those of the figure's nodes. The
// skins' shapes are added to the scene.
Character played_character(const Figure& figure, const BoundSkeleton& skeleton, std::vector<double> times,
                           std::span<const std::uint32_t> materials, SceneDescription& scene);

}  // namespace kiln
