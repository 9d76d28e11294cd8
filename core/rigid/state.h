// What changes about the rigid bodies, and about each pair of them that is close.
//
// Contact acts in kicks at the boundaries between steps. One kick stands for the contact force of both the end of the
// last step and the start of the next, as in the leapfrog scheme. So a supported body is stored with a velocity that
// still lacks `lag` seconds of support; see docs/physics.md.
#pragma once

#include <array>

#include "core/collision/carried_contacts.h"
#include "core/rigid/model.h"
#include "core/solver/solve_terms.h"

namespace kiln {

enum class Role : std::uint8_t { kAbsent, kStatic, kKeyed, kAwake, kAsleep };

struct Stillness {
  double calm_for = 0;    // s for which the body's island has moved only slowly
  double still_for = 0;   // s for which it has not moved at all
  double peak_speed = 0;  // of the island while calm, over its natural speed
  double speed = 0;       // the same in the last step
  bool fading = false;    // the island is not gaining speed
};

struct BodyState {
  Motion motion;
  Twist expected;  // the best guess of the velocity in the coming step
  Twist support;   // the acceleration that contacts gave in the last one
  double lag = 0;
  double slack = 0;  // how far the body may stray from its expected path with no contact missed
  Stillness stillness;
  SolverMemory solver;
  Role role = Role::kAbsent;
  bool fresh = true;  // has not been stepped since it was placed, so any overlap is not the solver's doing
};

// A blow that the solver has begun to stop. It takes two steps if it falls inside one.
struct Arrival {
  double time = 0, speed = 0, impulse = 0;
};

struct ContactSet {
  std::vector<Contact> contacts;
  Vec3 resisting_torque;  // on b, against rolling and spinning
  double allowance = 0;   // an overlap that the bodies started with, and are leaving gently
  bool crushed = false;   // an overlap that a keyed body forced, and that lasts until it withdraws
  Arrival arrival;

  // Of the contacts as they were found.
  double lowest_gap = kInfinity;
  bool loaded = false;
  ContactBasis basis;

  // Keeps the memory.
  void clear() {
    contacts.clear();
    resisting_torque = {}, arrival = {};
    allowance = 0, lowest_gap = kInfinity;
    crushed = loaded = false;
    basis = {};
  }
};

// Of two bodies that are near each other.
struct PairState {
  Surface surface;
  PairScale scale;
  std::uint8_t side = 0;
  std::array<ContactSet, 2> sets;

  // As the last step left it, and of the step in progress, which may be done again.
  ContactSet& current() { return sets[side]; }
  const ContactSet& current() const { return sets[side]; }
  ContactSet& working() { return sets[side ^ 1]; }
  const ContactSet& working() const { return sets[side ^ 1]; }
  void commit() { side ^= 1; }
};

// Sets the working contacts from the placements and from `previous`.
Nearness collide_pair(const RigidModel& model, const Placement& a, const Placement& b, double dt, double slack,
                      const ContactSet& previous, PairMemory& memory, PairState& pair);

Placement place_body(const RigidModel& model, BodyId body, const Pose& pose, const Twist& velocity);

// The speed of the body's fastest point, or a little more.
inline double surface_speed(const RigidModel& model, BodyId body, const Twist& velocity) {
  return length(velocity.linear) + length(velocity.angular) * model.bodies[body].collider->radius;
}

}  // namespace kiln
