#pragma once

#include <cstdint>
#include <vector>

#include "core/math/twist.h"

namespace kiln {

// Which body's surface sets a normal, so that it turns with that body. The other carries the point.
enum class NormalOwner : std::uint8_t { kNeither, kA, kB };

// A point at which bodies a and b touch, or may within a step: one with a positive gap is a speculative contact.
// Vectors are along world axes.
struct Contact {
  Vec3 normal;        // unit, from a to b
  Vec3 arm_a, arm_b;  // from each centre of mass
  double gap = 0;     // negative for an overlap
  Vec3 drive;         // velocity of b's surface against a's that is no rigid motion: conveyors and deforming meshes
  Vec3 bend;          // the velocity-product term (J-dot v): how fast turning alone changes the relative velocity
  Vec3 force;         // on b, as last solved: the warm start of the next solve
  std::uint32_t piece_a = 0, piece_b = 0;
  bool sliding = false;
  bool awaited = false;  // its impact is timed, so the contact solve must not soften it
  NormalOwner owner = NormalOwner::kNeither;

  bool is_loaded() const { return std::abs(force.x) + std::abs(force.y) + std::abs(force.z) != 0; }  // with one branch
};

// The rate of u = (v_b + w_b x r_b) - (v_a + w_a x r_a) at constant velocities, as the arms r follow a contact that
// moves at `travel`, and of its normal part as the normal turns with its owner.
[[gnu::always_inline]] inline Vec3 bend_at(const Contact& contact, const Twist& a, const Twist& b, const Vec3& travel) {
  const Vec3 u = b.at(contact.arm_b) - a.at(contact.arm_a), &spin = (contact.owner == NormalOwner::kA ? a : b).angular;
  return cross(b.angular, travel - b.linear) - cross(a.angular, travel - a.linear) +
         contact.normal * dot(cross(spin, contact.normal), u);
}

// Manifold reduction. Of contacts that share a normal it keeps the deepest, those on the outline, which can carry any
// load that the rest could, and the lowest points of a bevel. Those within `touching` are reduced apart from those that
// are not, so that none gives way to a farther one.
void reduce_contacts(std::vector<Contact>& contacts, double touching);

// Hands each old contact's force to the nearest new one, so that their sum is kept (Catto 2005, "Iterative Dynamics
// with Temporal Coherence").
void warm_start(const std::vector<Contact>& old_contacts, std::vector<Contact>& contacts);

}  // namespace kiln
