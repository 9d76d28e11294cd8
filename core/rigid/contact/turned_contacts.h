// Backward Euler takes no energy from nowhere only if an impulse acts at right angles to the chord of the path that it
// leads to. So it turns each contact to where it will be in the middle of the substep, as it does a joint's rows. With
// the arms of the start, the support of a spinning top would do work on it.
#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

class TurnedContacts {
 public:
  // The contacts then have no bend, which their arms and normals account for.
  void turn(Island& island, double dt);
  // Puts back what the last turn() changed, if anything.
  void restore(Island& island);

 private:
  std::vector<Contact> originals_;
};

}  // namespace kiln
