// How the deformables of an island, and the bodies within their reach, are numbered as the nodes of one system.
#pragma once

#include "core/deformable/deformable.h"
#include "core/subsystem/obstacle.h"

namespace kiln {

struct IslandLayout {
  std::vector<Deformable*> deformables;  // by rising index
  std::vector<std::uint32_t> firsts;     // the first node of each, and one past the last
  std::vector<std::uint32_t> slots;      // by node: into `deformables`

  explicit IslandLayout(std::vector<Deformable*> members) : deformables(std::move(members)), firsts{0} {
    for (std::uint32_t slot = 0; slot < deformables.size(); ++slot) {
      firsts.push_back(firsts.back() + deformables[slot]->nodes());
      slots.resize(firsts.back(), slot);
    }
  }

  std::uint32_t nodes() const { return firsts.back(); }
  Deformable& deformable_at(std::uint32_t node) const { return *deformables[slots[node]]; }
  std::uint32_t own(std::uint32_t node) const { return node - firsts[slots[node]]; }  // its number in its deformable
};

// A dynamic body has two nodes after those of the deformables: a translation and a rotation away from Obstacle::to.
struct NearBody : Obstacle {
  std::uint32_t node = kNone;
  Twist recentring;  // an acceleration that is no force: see Deformable::mean_velocity
  double since = 0;  // s from the start of the step, when a collider that deforms has its stored form, to `from`

  Pose end_pose(std::span<const Vec3> by_node) const {
    if (node == kNone) return to;
    return {to.position + by_node[node], from_rotation_vector(by_node[node + 1]) * to.rotation};
  }
};

// A Newton iterate. Each point moves in a straight line.
struct Paths {
  std::vector<Vec3> from, to;  // by node of a deformable
  std::vector<Vec3> moves;     // by node, with those of bodies
  std::vector<Vec3> earlier;   // the moves of the previous iterate, if there was one
  double start = 0, dt = 0;
};

}  // namespace kiln
