// The points of a PointInstancer, each with its own history.
#pragma once

#include <pxr/usd/usdGeom/pointInstancer.h>

#include "io/kiln_usd/visibility.h"

namespace kiln::usd {

struct InstancerPoint {
  std::int64_t id = 0;
  pxr::UsdPrim prototype;
  Json operations;
  Visibility visibility;
};

struct InstancerPoints {
  std::vector<InstancerPoint> items;  // in the order in which they first come
  bool change = false;                // the arrays gain, lose or reorder points
};

// Throws BadInput if the arrays do not fit each other.
InstancerPoints points_of(const pxr::UsdGeomPointInstancer& instancer, Reading& reading);

}  // namespace kiln::usd
