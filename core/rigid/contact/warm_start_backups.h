// A step changes a pair's contacts in place. What it needs of the old ones to start again is kept here until it ends:
// those that bore a load, which is far less than a second copy of all.
#pragma once

#include <array>
#include <vector>

#include "core/base/ids.h"
#include "core/rigid/contact/contact_set.h"

namespace kiln {

class WarmStartBackups {
 public:
  // Good until its store is cleared or moved. By default it is that of an empty set.
  struct Backup {
    const WarmStartBackups* store = nullptr;
    std::uint32_t first = 0, count = 0, rest = kNone;

    // Leaves a set that is fit only to warm-start new contacts.
    void restore(ContactSet& set) const;

    bool is_loaded() const { return count > 0; }
    bool has_allowance() const { return rest != kNone && store->rests_[rest].allowance > 0; }
  };

  Backup keep(const ContactSet& set);
  void clear() {
    loads_.clear();
    rests_.clear();
  }

 private:
  // The geometry only tells which new contact is the nearest, so floats serve.
  using Rough = std::array<float, 3>;
  struct Load {
    Vec3 force;
    Rough normal{}, arm_a{}, arm_b{};
    std::uint32_t piece_a = 0, piece_b = 0;
    bool sliding = false;
  };
  // The rest of a set. Few have any of it.
  struct Rest {
    Vec3 resisting_torque;
    PendingImpact pending_impact;
    double allowance = 0;
    bool crushed = false;

    bool operator==(const Rest&) const = default;
  };

  std::vector<Load> loads_;
  std::vector<Rest> rests_;
};

}  // namespace kiln
