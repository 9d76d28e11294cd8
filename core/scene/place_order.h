// The order of bodies by place. Sums and iterations round differently in another order, so whatever follows this one
// is the same under any names.
#pragma once

#include <array>
#include <span>

#include "core/scene/scene.h"

namespace kiln {

// Sorts from the bottom up, which is also the way that a load is best passed through a stack.
std::array<double, 3> place_key(const Vec3& point, UpAxis up);

// Sorts by the middles of the bodies' shapes, and those in one place by all else but their names. Which of two bodies
// comes first never depends on a third. `marks` are by body, and decide between those that are alike in everything.
void sort_by_place(const SceneDescription& scene, std::span<BodyId> bodies, std::span<const std::uint64_t> marks = {});

}  // namespace kiln
