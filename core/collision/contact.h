#pragma once

#include <cstdint>
#include <vector>

#include "core/math/vec3.h"

namespace kiln {

// A point at which bodies a and b touch, or may within a step. Vectors are along world axes.
struct Contact {
  Vec3 normal;        // unit, from a to b
  Vec3 arm_a, arm_b;  // from each centre of mass
  double gap = 0;     // negative for an overlap
  Vec3 drive;         // velocity of b's surface against a's that is no rigid motion: conveyors and deforming meshes
  Vec3 bend;          // how fast the relative velocity changes through geometry alone, as the bodies turn
  Vec3 force;         // on b, as last solved: the start of the next solve
  std::uint32_t piece_a = 0, piece_b = 0;
  bool sliding = false;
  bool awaited = false;  // its blow is timed, so the contact solve must not soften it

  bool is_loaded() const { return force != Vec3{}; }
};

// Thins out contacts that share a normal to the deepest and those on the outline, which carry any load that the rest
// could. Those within `touching` are thinned apart from those that are not, so that none gives way to a farther one.
void reduce_contacts(std::vector<Contact>& contacts, double touching);

// Hands each old contact's force to the nearest new one, so that their sum is kept.
void inherit_forces(const std::vector<Contact>& old_contacts, std::vector<Contact>& contacts);

}  // namespace kiln
