// The boundary of a union of closed shells. Each triangle is divided where others cross it, and a piece is kept if the
// winding number just in front of it is 0.
#pragma once

#include "core/geometry/triangle_mesh.h"

namespace kiln {

// The surface of all that the closed `shells` wind around at least once, so a shell that faces inward is a cavity. It
// lies within 1e-7 of their size from the true one. Triangles that were divided share no vertices with their
// neighbours, and some vertices may be unused.
TriangleMesh union_surface(TriangleMesh shells);

}  // namespace kiln
