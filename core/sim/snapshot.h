#pragma once

#include "core/sim/world.h"

namespace kiln {

// Every body at the start of a step. Only the step can tell: it clears the overlap that the last one left, and knows
// the support that velocities lag by.
struct Snapshot {
  std::vector<Motion> motions;
  std::vector<Role> roles;
  std::vector<std::uint8_t> touched;  // whether a contact pushes in the body's island during the step
  // State::changed_at, or kMoving. A body that has one version in two snapshots is the same in both.
  std::vector<double> versions;

  static constexpr double kMoving = -1;

  void resize(std::size_t bodies);
  bool has_version(std::size_t body, double version) const { return version != kMoving && versions[body] == version; }

  // Takes the bodies as they are stored, which is how those that are not awake are shown.
  void copy_bodies(const State& state);
  void copy_bodies(const Snapshot& other);
};

// The bodies at `time`, which lies in the step from `start` that leads from one snapshot to the other.
void blend(const Model& model, const Snapshot& before, const Snapshot& after, double start, double time, Snapshot& out);

}  // namespace kiln
