// The contacts of one pair of bodies, and what lasts with them from step to step.
#pragma once

#include "core/collision/contact_cache.h"

namespace kiln {

// An impact that the contact solve has begun to stop, and whose event is not yet logged. It takes two steps if it falls
// inside one.
struct PendingImpact {
  double time = 0, speed = 0, impulse = 0;

  bool operator==(const PendingImpact&) const = default;
};

struct ContactSet {
  std::vector<Contact> contacts;
  Vec3 resisting_torque;  // on b, against rolling and spinning
  double allowance = 0;   // an overlap that the bodies started with, and are leaving gently
  bool crushed = false;   // an overlap that a keyframed body forced, and that lasts until it withdraws
  PendingImpact pending_impact;

  // Of the contacts as they were found.
  double lowest_gap = kInfinity;
  bool loaded = false;
  std::uint8_t loaded_points = 0;  // up to 3, for that many or more
  ContactCache cache;

  // Keeps the memory.
  void clear() {
    contacts.clear();
    resisting_torque = {};
    pending_impact = {};
    allowance = 0;
    lowest_gap = kInfinity;
    crushed = loaded = false;
    loaded_points = 0;
    cache = {};
  }
};

}  // namespace kiln
