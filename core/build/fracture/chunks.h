// Gathers glued bodies into chunks: groups that their bonds connect.
#pragma once

#include <span>

#include "core/build/fracture/bonds.h"

namespace kiln {

// By bond: whether both of its bodies are in one chunk. Chunks hold about as many bodies each, so they are small where
// the pieces are. There are `count` of them, but no more than bodies, and at least one in each connected part. A body
// that is not among `bodies` is in none.
std::vector<bool> bonds_within_chunks(const SceneDescription& scene, std::vector<BodyId> bodies,
                                      std::span<const Bond> bonds, std::size_t count, std::uint64_t seed);

}  // namespace kiln
