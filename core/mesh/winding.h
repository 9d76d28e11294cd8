#pragma once

#include "core/geometry/triangle_mesh.h"

namespace kiln {

struct Winding {
  bool closed = false;
  bool was_inside_out = false;      // closed, and all of it faced inward
  std::size_t flipped = 0;          // triangles
  std::size_t shells = 0;           // separate surfaces
  std::size_t cavities = 0;         // shells that bound a hollow
  std::size_t cavities_turned = 0;  // those of them that were wound like the shell around them
};

// Makes neighbouring triangles agree. If the mesh is then closed, it also turns each shell to face away from the
// material: outward, but inward for a shell that lies wholly within one other, and so on by turns. If shells cross, one
// that is wound like the shell around it is no cavity.
Winding mend_winding(TriangleMesh& mesh);

}  // namespace kiln
