// The faces of all the pieces as one structure, in which a crack is one face that two pieces share.
#pragma once

#include "core/base/ids.h"
#include "core/build/fracture/components.h"
#include "core/build/fracture/voronoi.h"

namespace kiln {

struct Shard {
  std::uint32_t cell = 0;
  SolidComponent solid;
};

struct CrackNetwork {
  struct Owners {
    std::uint32_t behind = kNone;    // the shard that the face's normal points out of
    std::uint32_t in_front = kNone;  // none for a face of the old surface
  };

  // Its cut faces are the cracks, and each other face lies in one triangle of the old surface. Faces that meet share
  // their vertices and edges.
  Piece surface;
  std::vector<Owners> owners;   // by face
  std::vector<bool> is_closed;  // by shard: whether its faces enclose it. They may not if it is as thin as a rounding
};

// Adds the shards that one solid was cut into. They must be in the order of their cells.
void add_shards(std::span<const Shard> shards, std::span<const ConvexCell> cells, CrackNetwork& network);

}  // namespace kiln
