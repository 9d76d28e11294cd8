// A gear whose wheels share a shaft, or whose axles meet at its anchors, ties three bodies: its wheels, and the carrier
// that holds their axles and takes the rest of the torque.
//
// A block joins only two nodes. So the gear's row is written as three, from each of its bodies to an idler: a node of
// the solver that has next to no inertia, whose spin about x and y stands for the wheels' terms. The three add up to
// the gear's row, and the idler's balance gives them one force.
#pragma once

#include "core/geometry/convex_hull.h"
#include "core/rigid/joints/coordinate.h"
#include "core/rigid/joints/joint_rows.h"

namespace kiln {

inline constexpr std::size_t kCarriedGearBlocks = 3;

class GearCarriers {
 public:
  explicit GearCarriers(const SceneDescription& scene);  // which must outlive it

  // The body in which both of the gear's axles are fixed; kNone if that is the world or a static body.
  BodyId find(const JointDescription& gear) const;

 private:
  std::vector<BodyId> holders_of(BodyId wheel, BodyId other_wheel) const;
  bool turns_about(BodyId body, const Vec3& axis) const;

  const SceneDescription& scene_;
  IndexLists bearings_;  // by body: the joints that it can turn on
};

// The blocks that hold the sum of two terms at zero. Each term is a turn of a wheel, as its end a, against the carrier.
// The blocks' ends a are the two wheels and then the carrier, and their end b is the idler.
void set_carried_gear(const Coordinate& term_a, const Coordinate& term_b, const Vec3& spin_a, const Vec3& spin_b,
                      JointBlocks& blocks);

}  // namespace kiln
