#pragma once

#include "core/collision/piece_contacts.h"

namespace kiln {

// Replaces `contacts` with those of two bodies, which inherit the forces of `previous`. `axis` starts as zero, and is
// kept by the caller to speed up the next call. Returns whether the bodies may come within the margin, which they can
// with no contacts.
bool find_contacts(const Placement& a, const Placement& b, const ContactQuery& query,
                   const std::vector<Contact>& previous, Vec3& axis, std::vector<Contact>& contacts);

}  // namespace kiln
