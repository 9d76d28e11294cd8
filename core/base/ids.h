#pragma once

#include <cstdint>

namespace kiln {

// A body's place among the scene's bodies, which are sorted by name.
using BodyId = std::uint32_t;

// An index that points at nothing. As a body, it is the world.
inline constexpr std::uint32_t kNone = 0xffffffffU;

}  // namespace kiln
