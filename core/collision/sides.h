// Keeps a body on the side of a mesh that it came from. A triangle has no thickness, so the present pose cannot say
// which side that is once a thin body has been pressed half way through. Each probe therefore has an anchor, which
// follows it but slides along the triangles in its way. A probe that is parted from its anchor has passed through.
#pragma once

#include "core/collision/piece_contacts.h"

namespace kiln {

// Corrects the contacts that the pieces of the two bodies have found, of which one must have triangles. `least_gap` is
// that of their pieces. Returns the depth of what it added or changed, or -1 if it did neither.
double keep_sides(const Placement& a, const Placement& b, const ContactQuery& query, double least_gap, PieceList& list,
                  std::vector<Contact>& contacts);

}  // namespace kiln
