// Takes the impulses of a solve back to the island's contacts, supports and events.
#pragma once

#include "core/rigid/contact/contact_problem.h"

namespace kiln {

// Keeps them as the forces of `span` seconds, and logs the impacts that they have stopped.
void store_forces(Island& island, const ContactProblem& problem, double span);

// Notes those that fall on a support.
void add_reactions(Island& island, const ContactProblem& problem);

}  // namespace kiln
