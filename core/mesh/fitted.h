// Primitives that enclose a hull as tightly as a short search can make them, in any direction.
#pragma once

#include "core/geometry/shape.h"

namespace kiln {

Part fit_box(const ConvexHull& hull);
Part fit_sphere(const ConvexHull& hull);  // the smallest there is
Part fit_capsule(const ConvexHull& hull);
Part fit_cylinder(const ConvexHull& hull);

}  // namespace kiln
