// A body that is buried in a solid mesh or under a height field, or a mesh that is buried in anything. Triangles cannot
// part them, as they touch nothing, or touch from behind. So rays from its outline measure how far it has to go.
#pragma once

#include "core/collision/host_pair.h"

namespace kiln {

// Whether the middle of a convex piece is inside, or a good share of a mesh's outline. Unless `under_ground` is set, a
// height field has no inside.
bool is_buried(const HostPair& pair, bool under_ground);

// The direction of the shortest way out, in the host's frame. `former` is kept unless another is clearly shorter; it
// may be zero.
Vec3 shortest_way_out(const HostPair& pair, const Vec3& former);

// Replaces the contacts with the host's solid pieces by some that lead out along `way`. Returns false, and changes
// nothing, if the body is within `out_depth` of being out.
bool lead_out(const HostPair& pair, const Vec3& way, double out_depth, std::vector<Contact>& contacts);

}  // namespace kiln
