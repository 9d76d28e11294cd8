// How two samples of air differ.
#pragma once

#include "core/frame/air.h"
#include "io/jobs/golden/point_differences.h"

namespace kiln {

// The first difference of any kind in words, or nothing.
std::string unlike_air(const AirSample& a, const AirSample& b, const BakeLabels& labels);

struct AirGap {
  double size = 0;
  std::string cell;
};

// The largest difference in velocity among the cells that both hold; none if their cells differ in size.
AirGap largest_velocity_gap(const AirSample& a, const AirSample& b);

}  // namespace kiln
