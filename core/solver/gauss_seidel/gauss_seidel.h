// Projected Gauss-Seidel (sequential impulses), accelerated with momentum as in Silcowitz-Hansen, Niebe and Erleben
// 2010, "A Nonsmooth Nonlinear Conjugate Gradient Method for Interactive Contact Force Problems".
#pragma once

#include <optional>

#include "core/base/scratch_array.h"
#include "core/solver/gauss_seidel/regions.h"

namespace kiln {

class GaussSeidel {
 public:
  // Starts from the problem's impulses. Given units, it works in floats, which have twice the lanes and half the
  // memory.
  void begin(Problem& problem, const std::optional<LaneUnits>& float_units = {});

  // Iterates at least once, and until the residual is within the tolerance or `iterations` are spent. May be called
  // again to go on.
  Residual iterate(Problem& problem, int iterations, double tolerance);
  // Leaves the impulses and velocities in the problem.
  void store(Problem& problem);

  Residual run(Problem& problem, int iterations, double tolerance) {
    const Residual residual = iterate(problem, iterations, tolerance);
    store(problem);
    return residual;
  }

  int iterations_done() const { return iterations_done_; }
  bool is_in_floats() const { return is_in_floats_; }

 private:
  template <class Number>
  void pack(const Problem& problem);
  template <class Number>
  void iterate_once();
  template <class Number>
  void unpack(Problem& problem);
  template <class Number>
  BatchRun<Number> run_of(std::size_t region);
  template <class Number>
  Slot<Number> to_slot(const NodeVelocity& velocity) const;

  Regions regions_;
  LaneUnits units_;
  bool is_in_floats_ = false;
  // Both kinds of number share the memory.
  ScratchArray<std::byte> batch_room_, block_room_, slot_room_;
  std::byte *batches_ = nullptr, *blocks_ = nullptr, *slots_ = nullptr;
  double momentum_ = 0, last_energy_ = 0;
  int iterations_done_ = 0;
};

}  // namespace kiln
