// What lasts about a cluster: pieces that glue makes one rigid body.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/math/twist.h"

namespace kiln {

class Cluster;

// A force, and a torque about a piece's centre of mass.
using Wrench = Twist;

// Loads are by piece, along the axes that the pieces had at time 0.
struct ClusterState {
  std::shared_ptr<const Cluster> shape;  // a bond that breaks makes a new one
  std::vector<Wrench> loads;             // all that acts on a piece but its bonds, smoothed as a joint's load is
  std::vector<Wrench> solved_loads;      // those that the bonds' stresses were last found for
  double utilisation = 0;                // the greatest of those stresses, over its bond's strength
  double paid_at = 0;                    // s: when its factorisations are paid for; see cracking.cpp
  bool is_solved = false;                // since its shape last changed
};

// The working copy in an island.
struct IslandCluster {
  ClusterState state;
  std::vector<std::uint32_t> nodes;  // by piece, and so rising
  bool is_held = false;              // it is glued to a static or keyframed body, and moves with it
};

}  // namespace kiln
