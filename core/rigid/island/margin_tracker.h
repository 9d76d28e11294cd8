// Checks that speculative contacts were found far enough ahead.
//
// Contacts are searched for along each body's expected path, widened by its speculative margin. A body that leaves
// that margin, as when it is struck, may have missed some, and the step of its island must be taken again.
#pragma once

#include "core/rigid/island/island.h"

namespace kiln {

// In a large island, a contact that is missed for a step is left to depenetration if it is no deeper than this share of
// a body. That is chosen, as a trade between brief overlap and repeating the step of a whole pile.
inline constexpr double kRecoverableDeviation = 0.1;

// All lists are by node.
class MarginTracker {
 public:
  void begin(const Island& island);

  // How far depenetration has moved each body's surface. The depenetrator adds to it.
  std::span<double> pushed() { return pushed_; }
  bool was_pushed(std::size_t node) const { return pushed_[node] > 0; }
  // Whether that has taken a body to where it may overlap something that was not found.
  bool pushed_out_of_margin(const Island& island);

  // After a substep of `dt`, in which the bodies had the velocities `means`.
  void add_substep(const Island& island, double dt, std::span<const Twist> means);

  // Gives the bodies their margins for the next step.
  void finish(Island& island);

  // 0 for a body that kept within its margin. Otherwise the margin to take the step again with.
  std::span<const double> needed_margin() const { return needed_margin_; }
  bool any_escaped() const {
    return std::ranges::any_of(needed_margin_, [](double margin) { return margin > 0; });
  }
  std::span<const double> travelled() const { return travelled_; }  // by the surface, in the step

 private:
  struct Path {
    Vec3 start, velocity;  // as expected
    double swing = 0;      // the travel by turning that was expected, and has not happened yet
    double deviation = 0;  // the farthest that the body has been from the path
  };

  std::vector<Path> paths_;
  std::vector<double> pushed_, travelled_, needed_margin_;
};

}  // namespace kiln
