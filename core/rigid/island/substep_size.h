// How an island divides its step into substeps. They adapt to the motion, and are not the scene key `substeps`, which
// sets the number of whole steps in a frame.
#pragma once

#include "core/rigid/contact/contact_step.h"
#include "core/rigid/contact/time_of_impact.h"

namespace kiln {

// Chosen to bound the time of a step. An island that needs more gets the warning "too_fast".
inline constexpr int kMostSubsteps = 256;

struct ImpactPolicy {
  bool is_timed = false;  // a substep ends at the time of impact; otherwise impacts are resolved ahead, at its start
  ImpactKinds kinds = ImpactKinds::kBouncing;
};
ImpactPolicy impact_policy(const Island& island, int substeps_taken, bool is_discontinuity);

// Whether the island is not crowded, and has a reason to take short substeps: its quality, or a fast pair.
bool is_finely_split(const Island& island);

// The time of the first keyframe, change of force or cue of glue after `after`. No substep runs past one.
double next_discontinuity(const Island& island, double after);

// The longest substep over which the contacts and joints, as linearised at its start, stay accurate.
double longest_substep(Island& island, ContactStepper& stepper);

// The length of the next substep on the way to `stop`, unless an impact ends it sooner.
double choose_substep(Island& island, ContactStepper& stepper, double stop, ImpactKinds kinds, int substeps_taken);

// Under kicks, the energy of a swing wavers by the square of its angle in a substep, and a change to RK45 or an impact
// keeps what it has wavered by. This many radians misplace a joint by a hundredth of its body, which is draft's
// overlap.
inline constexpr double kFineSwing = 0.1;

// The squares of an island's typical rates, to which idle bodies add nothing. That of a swing is its joint's
// centripetal acceleration over the diameter of the smaller body, so a wheel on its axle has none.
double swing_rate_squared(const Island& island);
double spin_rate_squared(const Island& island);

}  // namespace kiln
