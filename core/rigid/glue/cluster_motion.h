// Between the motions of a cluster's pieces, which are what is stored, and that of the rigid body that they make.
#pragma once

#include "core/rigid/glue/cluster.h"
#include "core/rigid/island/island.h"

namespace kiln {

// The motion of the whole's principal frame, from that of its first piece.
Motion whole_motion(const IslandCluster& cluster, const Motion& first_piece);
Motion whole_motion(const Island& island, const IslandCluster& cluster);

// Takes the axes of time 0, along which a cluster's loads are kept, to the present ones.
Quat turn_since_placed(const Island& island, const IslandCluster& cluster);

// Takes the places of time 0 to where a static or keyframed body has carried them.
Pose carried_by(const RigidModel& model, BodyId anchor, double time, Side side);

// Puts pieces that were moved one by one back in their places, with the least move.
void align_pieces(Island& island);

// Makes the pieces' velocities those of a rigid body with the same momentum, or those that its anchor gives.
void make_velocities_rigid(const Island& island, const IslandCluster& cluster, std::span<Twist> velocities);

// The same for changes of velocity, of which a held cluster has none.
void make_changes_rigid(const Island& island, const IslandCluster& cluster, std::span<Twist> changes);

// The same for the accelerations that the pieces would have if they were loose, over the coming `dt`.
void make_accelerations_rigid(const Island& island, const IslandCluster& cluster, double dt,
                              std::span<Twist> accelerations);

// Prepares the nodes from `first` to before `last` for a flight, as BodySet asks. The lists are by node.
void gather_from_pieces(const Island& island, std::size_t first, std::size_t last, std::span<Motion> motions,
                        std::span<const Composite*> composites);

// After a flight of `dt`, which has left the motion of the whole in the place of the first piece: gives each piece its
// own. All lists are by node, and `shifts` are displacements to add.
void spread_to_pieces(const Island& island, const IslandCluster& cluster, double dt, std::span<const Twist> shifts,
                      std::span<Motion> motions);

}  // namespace kiln
