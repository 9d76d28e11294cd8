// Makes the cracks between shards uneven. Both sides of a crack have the same triangles, and the old surface stays
// where it is. So if no shard passes through itself, which is checked, they fill the body with no gap or overlap.
#pragma once

#include "core/build/fracture/rough/crack_network.h"
#include "core/build/fracture/rough/roughness.h"

namespace kiln {

struct RoughShard {
  SolidComponent solid;       // empty if the shard must stay flat
  std::vector<Vec3> facings;  // by cut triangle: the normal of its crack when it was flat
  std::vector<Vec3> normals;  // by corner of the cut triangles
};

// Throws InputError if that many pieces cannot be rough within the limit, whatever their shape.
void check_rough_pieces(std::uint32_t pieces, const CrackRoughness& roughness);

// One for each shard. Throws InputError, before it makes any, if they would have too many triangles.
std::vector<RoughShard> roughen(CrackNetwork network, const CrackRoughness& roughness,
                                const std::optional<WoodGrain>& wood, std::uint64_t seed);

}  // namespace kiln
