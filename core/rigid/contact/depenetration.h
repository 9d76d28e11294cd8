// Depenetration, or position correction. It moves bodies and gives them no velocity, unlike Baumgarte stabilisation.
#pragma once

#include "core/rigid/contact/contact_problem.h"
#include "core/rigid/contact/local_depenetration.h"

namespace kiln {

// Gives bodies that were placed inside each other an allowance, and takes a little from each older one.
void allow_start_overlaps(Island& island);

// Holds scratch memory only.
class Depenetrator {
 public:
  // Makes the least move, weighted by mass, that clears the overlaps and closes the joints, and brings the gaps up to
  // date. Adds how far each body's surface moved to `moved`.
  void remove(Island& island, ContactProblem& problem, std::span<double> moved);

 private:
  void solve_whole(Island& island, ContactProblem& problem, bool tidy, double finest);
  void update_gaps(Island& island) const;

  std::vector<char> is_moved_;
  LocalDepenetrator local_;
  std::vector<Twist> moves_;
};

// Notes the deepest overlap that is left in the island's log.
void log_overlap(Island& island);

}  // namespace kiln
