// Puts a brittle body to the test of what the last step did to it. The rigid step took it for unbreakable, so an impact
// is solved again from the velocities before that step.
#pragma once

#include "core/run/brittle/conservation.h"
#include "core/run/brittle/specimen.h"
#include "core/run/live/live_world.h"

namespace kiln {

struct Shattering {
  BrokenBody broken;
  Quat rotation;                                   // of the whole's pivot
  std::vector<MovingMass> pieces;                  // in the world
  std::vector<std::pair<BodyId, Twist>> impulses;  // on other bodies, in place of what the rigid step gave them
};

Twist velocity_after(const LiveWorld::HeldBody& body, const Twist& impulse);

// `impacts` are the body's own, and `before` the velocities of all bodies at the start of the step.
std::optional<Shattering> try_blow(LiveWorld& world, BodyId body, const BrittleBody& brittle,
                                   std::span<const Event> impacts, std::span<const Twist> before);

// `forces` are on the body, by the body that gives each. `utilisation` is set to its stress over its strength.
std::optional<Shattering> try_load(LiveWorld& world, BodyId body, const BrittleBody& brittle,
                                   const std::map<BodyId, Vec3>& forces, double& utilisation);

}  // namespace kiln
