// The connections of points that move apart from each other: those of a rope, a cloth or a soft body.
#pragma once

#include "core/geometry/triangle_mesh.h"

namespace kiln {

using Tetrahedron = std::array<std::uint32_t, 4>;  // the first three run counter-clockwise seen from the fourth

// A point that is carried by four others. The weights add up to 1, and some are negative outside the tetrahedron.
struct Embedded {
  Tetrahedron points{};
  std::array<double, 4> weights{};
};

// One step of a tear: a vertex is added after all the others, and takes the place of `from` in some of its triangles.
struct Split {
  std::uint32_t from = 0;
  std::vector<std::uint32_t> triangles;

  bool operator==(const Split&) const = default;
};

inline void apply_split(const Split& split, std::uint32_t new_vertex, std::span<Triangle> triangles) {
  for (const std::uint32_t index : split.triangles) std::ranges::replace(triangles[index], split.from, new_vertex);
}

}  // namespace kiln
