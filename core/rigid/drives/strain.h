// The cheap signs that a substep's drives may have been blocked, and the measures of an island that go with them.
#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

double island_mass(const Island& island);

// The speed of the fastest point of any of the island's bodies.
double top_speed(const Island& island);

// How far the island's bodies reach from the joint: the length at which its turns are compared with shifts.
double reach_of(const Island& island, const IslandJoint& joint);

bool has_keyed_end(const Island& island, const IslandJoint& joint);
bool has_drive(const Island& island);

// After a substep of `dt`, which took top_speed from `first_speed` to `last_speed`. A blocked drive leaves
// the solver two ways out, and this looks for both: constraints that are not met, or a huge force that throws a body.
bool shows_strain(const Island& island, double dt, double first_speed, double last_speed);

}  // namespace kiln
