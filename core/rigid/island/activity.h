// How much is going on in an island, which decides how far its impacts can be followed and its solves taken.
//
// Only bodies that are being struck count, so no number of idle ones changes anything.
#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

// An island in which more bodies than this have been struck within kRecentSeconds is crowded: each impact would split
// the step of them all, at a cost that grows as the square of their number. If they were struck hard it is churning:
// its contacts change faster than any method converges. Both figures are chosen, as a trade between exactness and
// speed.
inline constexpr std::uint32_t kMostStruck = 16;
inline constexpr double kRecentSeconds = 0.5;

inline bool is_recent(double when, double now) { return when > now - kRecentSeconds; }
inline bool is_crowded(const Island& island) { return island.struck_bodies > kMostStruck; }
inline bool is_churning(const Island& island) { return island.hard_struck_bodies > kMostStruck; }

// Counts the island's bodies that were struck lately.
void count_struck_bodies(Island& island);

// Marks a body as struck, or those of a pair as struck at `speed`.
void note_struck(Island& island, std::uint32_t node, bool is_hard);
void note_impact(Island& island, const IslandPair& pair, double speed);

// The speed up to which a body is at rest, as far as the solver can tell.
double resting_speed(const RigidModel& model, BodyId body);

// So slow that its contacts have stopped changing.
bool is_slow(const RigidModel& model, BodyId body, double speed);

}  // namespace kiln
