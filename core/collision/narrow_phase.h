#pragma once

#include "core/collision/piece_contacts.h"

namespace kiln {

struct ContactsFound {
  Proximity proximity;
  bool swept = false;  // some contact was taken from further along their path, or leads back through a mesh
};

// Replaces `contacts` with those of two bodies, warm-started with the forces of `previous`.
ContactsFound find_contacts(const Placement& a, const Placement& b, const ContactQuery& query,
                            const std::vector<Contact>& previous, PairMemory& memory, std::vector<Contact>& contacts);

}  // namespace kiln
