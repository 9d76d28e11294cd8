// Where two jointed bodies collide, they often touch at the joint itself: a corner at a ball joint, or an edge along a
// hinge. The joint already fixes those points. A contact there could only disagree with it by a rounding or a
// second-order term, which no finite impulse settles, so it is left to the joint.
#pragma once

#include <map>

#include "core/rigid/island/island.h"

namespace kiln {

class PinnedContacts {
 public:
  void find(const Island& island);
  bool has(const IslandPair& pair, const Contact& contact) const { return !pins_.empty() && is_at_pin(pair, contact); }

 private:
  struct Pin {
    BodyId body;  // that the arm is from
    Vec3 arm;
    Vec3 axle;  // of a hinge, or else zero
  };

  bool is_at_pin(const IslandPair& pair, const Contact& contact) const;

  std::multimap<std::pair<BodyId, BodyId>, Pin> pins_;  // by rising bodies
};

}  // namespace kiln
