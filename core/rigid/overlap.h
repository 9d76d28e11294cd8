// Removes overlap by moving bodies, which gives them no velocity.
#pragma once

#include "core/rigid/contact_problem.h"

namespace kiln {

// Gives bodies that were placed inside each other an allowance, and takes a little from each older one.
void ease_start_overlaps(Island& island);

// Makes the least move, weighted by mass, that clears the overlaps and closes the joints, and brings the gaps up to
// date. Adds how far each body's surface moved to `moved`.
void remove_overlap(Island& island, ContactProblem& problem, std::span<double> moved);

// Notes the deepest overlap that is left in the island's log.
void log_overlap(Island& island);

}  // namespace kiln
