// Projected Gauss-Seidel over the blocks that are not held as equalities: contacts, limits, motors and springs. Each
// works against the mobility that the held rows leave it.
//
// With H the held rows, H H' = L L', and K another block: K sees the velocity K v - Y'y, where y = L^-1 (H v + bias)
// and Y = L^-1 H K'. Y is zero but on the way from K's nodes to the last row, so an iteration costs little where the
// contacts lie together.
#pragma once

#include "core/solver/direct/equality_rows.h"

namespace kiln {

KILN_INLINE void set_jacobian(const Group& group, const Block& block, Jacobian& rows) {
  rows.linear = transposed(wide(block.direction));
  rows.angular[0] = transposed(wide(block.angular_a)) * -1;
  rows.angular[1] = transposed(wide(block.angular_b));
  rows.nodes = {group.a, group.b};
  rows.scales = {-group.scale_a, group.scale_b};
  rows.along_axes = group.along_axes;
}

// The impulses are by block, and stand in for the problem's own.
class InequalityBlocks {
 public:
  void clear() { blocks_.clear(); }
  void add(std::uint32_t group, std::uint32_t block) { blocks_.push_back({group, block}); }
  // Once the held rows are arranged. No block is active until `check` admits it.
  void begin(std::size_t held_blocks, std::size_t nodes);

  // The square of the greatest error of speed. Admits the blocks that bear a load or ought to.
  Residual check(const Problem& problem, std::span<const Vec3> impulses, std::span<const WideVelocity> velocities,
                 EqualityRows& held);

  // The 3 x 3 products in half an iteration.
  std::size_t term_count() const { return terms_.size(); }
  bool is_too_wide() const { return terms_.size() > most_terms_; }

  // Iterates at least once, and updates the velocities and `y`. Returns how many iterations it took.
  int run(Problem& problem, std::span<Vec3> impulses, std::span<WideVelocity> velocities, std::span<Wide3> y,
          int iterations, double aim);

 private:
  struct Entry {
    std::uint32_t group = 0, block = 0;
    std::uint32_t active = kNone;  // its place among those
  };
  struct Active {
    std::uint32_t group = 0, block = 0;
    std::uint32_t first = 0, middle = 0, end = 0;  // its terms: those of K, and then those of Y
    Vec3 last_impulse;
    Vec3 normal_mobility;  // its velocity for a unit of impulse along x
    double normal_step = 0, tangent_step = 0;
    double stick_yy = 0, stick_yz = 0, stick_zz = 0;  // the inverse of the mobility across the normal
  };
  struct Change {
    double energy = 0, worst = 0;  // the second is the square of a speed
  };

  std::uint32_t slot_of(std::uint32_t source);
  void admit(const Problem& problem, Entry& entry, const Jacobian& rows, EqualityRows& held);
  Change iterate(const Problem& problem, std::span<Vec3> impulses);

  std::vector<Entry> blocks_;
  std::vector<Active> active_;
  bool has_run_ = false;

  // The parts of y and v that the iterations see are gathered into slots. The sources are the block rows of y, and then
  // the linear and angular velocity of each node.
  std::vector<RowCholesky::Term> terms_;  // whose `row` is a slot
  std::size_t held_blocks_ = 0, most_terms_ = 0;
  std::vector<std::uint32_t> slot_of_, sources_;
  std::vector<Wide3> slots_, last_slots_;
};

}  // namespace kiln
