// What loads an island's glue: weight, forces and inertia, and the impulses of contacts and joints. As for a joint, a
// steady force counts as itself, and an impact as its impulse over kLoadSmoothing.
#pragma once

#include "core/rigid/contact/contact_problem.h"
#include "core/rigid/glue/cracking.h"

namespace kiln {

// Gathers loads on pieces, along the world's axes.
class PieceLoads {
 public:
  explicit PieceLoads(const Island& island) : island_(island), places_(island.clusters.size(), kNone) {}

  // Of a cluster, which is thereby among those that are loaded.
  AddedLoad& on(std::uint32_t cluster);
  // Does nothing unless the node is a piece of a cluster.
  void add(std::uint32_t node, const Wrench& load);
  // The force of a contact, which is given as on b.
  void add(const IslandPair& pair, const Contact& contact, const Vec3& force);
  // The force along a block of a joint's rows.
  void add(const IslandJoint& joint, const JointBlock& rows, const Vec3& force);

  std::span<AddedLoad> all() { return added_; }

 private:
  const Island& island_;
  std::vector<std::uint32_t> places_;  // by cluster
  std::vector<AddedLoad> added_;
};

// Where pieces have been given velocities of their own, as by an explosion or a key of their anchor, the glue pulls
// them back into one rigid motion as far as it can.
void hold_pieces_together(Island& island);

// Rubble that is wedged against a cluster passes on far less than it should, since no solve converges on it, and
// overlaps instead. The pieces that it has sunk into are torn out, if the island's momentum could do that.
void tear_where_jammed(Island& island);

// Begins the loads of a substep whose kick stands for `span` seconds: fades the old ones, and adds weight, forces and
// inertia. The accelerations are by node, as if each piece were loose. It breaks nothing: bear_impulses must follow.
void add_body_loads(Island& island, std::span<const Twist> accelerations, double dt, double span);

// Puts the impulses that `problem` found on the glue. With a span of 0 they are an impact's. If `contact_impulses` is
// not empty, it stands in for those of the contacts, by block. If a cluster splits, only the share that was borne may
// be given to the bodies, and the problem is fit only for keep_share and for reading its impulses.
BorneLoad bear_impulses(Island& island, const ContactProblem& problem, double span,
                        std::span<const Vec3> contact_impulses = {});

}  // namespace kiln
