// The joints of an island: their Jacobian rows, and what each kind of solve asks of them.
#pragma once

#include "core/rigid/contact/contact_problem.h"

namespace kiln {

// Makes the rows for the present poses. Ends that follow keys take their velocity at `velocity_time`.
void make_joint_rows(Island& island, double velocity_time, Side side);

// Turns the rows to where they will be halfway through a substep of `dt`, and keeps their errors. A kick along them
// does no work on the velocity that it leaves, which is the one that backward Euler moves by.
void turn_joint_rows(Island& island, double dt);

// Over a substep of `dt`, whose kick stands for `span` seconds of force.
LinkTarget step_target(const Island& island, const IslandJoint& joint, std::uint32_t block, double dt, double span);
// For the velocities of this moment, which lack the island's lag of force.
LinkTarget catch_up_target(const Island& island, const IslandJoint& joint, std::uint32_t block);
LinkTarget impact_target(const Island& island, const IslandJoint& joint, std::uint32_t block);
// For a displacement that closes the joint.
LinkTarget closing_target(const Island& island, const IslandJoint& joint, std::uint32_t block);

// The square of the rate at which its stiffest spring would swing its two bodies alone, in rad/s.
double spring_rate_squared(const Island& island, const IslandJoint& joint);

// The error at which a joint is closed by moving its bodies.
double joint_tolerance(const Island& island, const IslandJoint& joint);
// Whether its locks and limits are within that, as of its rows.
bool is_joint_closed(const Island& island, const IslandJoint& joint);

}  // namespace kiln
