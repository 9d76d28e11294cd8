#pragma once

#include "core/world/world.h"

namespace kiln {

// A body that has one version in two snapshots is the same in both, and so is a block of them.
struct Versions {
  static constexpr double kMoving = -1;
  std::vector<double> of_bodies, of_blocks;  // State::changed_at and block_changed_at, or kMoving

  void resize(std::size_t bodies);
  bool has_size(std::size_t bodies) const;
  // Takes on the other's, and returns the bodies that may differ.
  std::vector<BodyId> take(const Versions& other);
  void set_moving(BodyId body) { of_bodies[body] = of_blocks[body / kBodiesInBlock] = kMoving; }
};

// Every body at the start of a step. Only the step can tell: it clears the overlap that the last one left, and knows
// the support that velocities lag by.
struct Snapshot {
  std::vector<Motion> motions;
  std::vector<Role> roles;
  std::vector<std::uint8_t> touched;  // whether a contact pushes in the body's island during the step
  Versions versions;

  void resize(std::size_t bodies);

  // Takes the bodies as they are stored, which is how those that are not awake are shown.
  void copy_bodies(const State& state);
  void copy_bodies(const Snapshot& other);
  void copy_bodies(const Snapshot& other, std::span<const BodyId> bodies);
};

// The bodies at `time`, which lies in the step from `start` that leads from one snapshot to the other.
void blend(const Model& model, const Snapshot& before, const Snapshot& after, double start, double time, Snapshot& out);

}  // namespace kiln
