// Packs the forces of a page, which page/forces.js unpacks.
//
// A sample is a run of marks, each of ten floats: the kind, the bodies a and b (-1 for the world), a point less a's
// position, a vector and an amount.
//
//   kind      vector                  amount
//   contact   the force on b          its size, in N
//   impact    the impulse on b        its size, in N s
//   joint     to its anchor on b      the force, in N
//   bond                              its load, as a share of its strength
//   break                             the last impulse that it bore
#pragma once

#include "core/frame/shot.h"

namespace kiln {

class ForcePacker {
 public:
  // A page holds `budget` marks over all its samples. Beyond that it keeps those of each kind whose amounts are
  // greatest.
  explicit ForcePacker(const Shot& shot, std::size_t budget = 600'000);

  // Of a frame that has forces. A sample that equals the one before it is a single byte.
  std::string pack(const Frame& frame);

  std::size_t fewest_kept() const { return fewest_kept_; }  // of a kind that was thinned; 0 if none was

 private:
  const Shot& shot_;
  std::size_t most_;  // in a sample
  std::size_t fewest_kept_ = 0;
  std::string last_;
};

}  // namespace kiln
