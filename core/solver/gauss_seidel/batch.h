// The layout that Gauss-Seidel runs on: groups that share no node, side by side in SIMD lanes of doubles or floats.
//
// The number of lanes is fixed, and a CPU with fewer takes them in turns. Lanes never mix, so every CPU does the same
// arithmetic.
#pragma once

#include <span>

#include "core/solver/problem.h"

namespace kiln {

// As many as an AVX-512 register holds.
template <class Number>
inline constexpr std::size_t kLanes = 64 / sizeof(Number);

template <class Number>
struct alignas(64) Lanes {
  Number at[kLanes<Number>];
};

// A node's scaled velocity: linear, angular, and two numbers that are not used.
template <class Number>
struct alignas(8 * sizeof(Number)) Slot {
  Number at[8];
};

template <class Number>
struct BlockLanes {
  Lanes<Number> direction[3][3], angular_a[3][3], angular_b[3][3];  // by row, then by axis
  Lanes<Number> bias[3];
  Lanes<Number> impulse[3];
  Lanes<Number> friction;
  Lanes<Number> last_impulse[3];            // before the latest iteration
  Lanes<Number> normal_step, tangent_step;  // the impulse that cancels a unit of velocity
  Lanes<Number> coupling[2];  // the impulse across the normal that cancels what a unit along it does there
};

// The groups of a batch. A lane with fewer blocks than the others is filled up with zeros, which do nothing.
struct Team {
  std::uint32_t size = 0;                 // lanes in use
  std::uint32_t contacts = 0;             // blocks; any resistance, or a link, is one more after them
  GroupKind kind = GroupKind::kContacts;  // kResistedContacts if any lane is
  std::array<std::uint32_t, kLanes<float>> groups, slots_a, slots_b;

  std::uint32_t blocks() const { return contacts + (kind == GroupKind::kContacts ? 0 : 1); }
};

template <class Number>
struct Batch {
  Lanes<Number> scale_a, scale_b;
  Lanes<Number> spinning;                       // of resisted contacts
  Lanes<Number> low, high, radius, compliance;  // of links
};

// What floats are measured in, so that no scene's size takes them out of their range. Both are powers of two.
struct LaneUnits {
  double root_mass = 1, speed = 1;

  double impulse() const { return root_mass * root_mass * speed; }
};

// Batches that one thread takes in order.
template <class Number>
struct BatchRun {
  std::span<const Team> teams;
  Batch<Number>* batches = nullptr;  // one for each team
  BlockLanes<Number>* blocks = nullptr;
  Slot<Number>* slots = nullptr;
  // The velocities that are this run's to move on by their momentum, and where they were before the last iteration.
  std::span<Slot<Number>> own_slots;
  Slot<Number>* last_own_slots = nullptr;
};

// What one iteration did.
struct IterationChange {
  double energy = 0;  // the sum of impulse change times velocity change
  double worst = 0;   // the greatest velocity change at a block, squared
  std::uint32_t worst_group = kNone;
};

// Fills the lanes from the problem's groups, and adds what their impulses give to the slots.
void pack_batches(const Problem& problem, const LaneUnits& units, const BatchRun<double>& run);
void pack_batches(const Problem& problem, const LaneUnits& units, const BatchRun<float>& run);

// Gives the problem the impulses.
void unpack_batches(const BatchRun<double>& run, const LaneUnits& units, Problem& problem);
void unpack_batches(const BatchRun<float>& run, const LaneUnits& units, Problem& problem);

// One Gauss-Seidel iteration. Each impulse and velocity first moves on by `momentum` times its last change.
IterationChange iterate_batches(const BatchRun<double>& run, double momentum);
IterationChange iterate_batches(const BatchRun<float>& run, double momentum);

}  // namespace kiln
