#pragma once

#include <optional>

#include "core/scene/limits.h"

namespace kiln {

struct CrackRoughness {
  double amount = 0;             // from 0 to 1
  std::optional<double> detail;  // the width of a triangle, across the grain
  double spent_triangles = 0;    // of kMostRoughTriangles, by other bodies
};

}  // namespace kiln
