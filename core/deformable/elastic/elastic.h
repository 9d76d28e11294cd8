// The inner forces of a deformable, as terms of the energy that a step minimises.
#pragma once

#include <memory>
#include <span>

#include "core/deformable/item_state.h"
#include "core/deformable/linear/node_system.h"
#include "core/scene/deformables.h"

namespace kiln {

// Inner friction adds k (time / dt) (C - C0)^2 / 2 to the energy k C^2 / 2 of a strain that was C0 as the step began.
// Together they are one stiffer spring, which rests at a share of C0.
struct Viscosity {
  double stiffer = 1, retained = 0;

  Viscosity(double time, double dt) : stiffer(1 + time / dt), retained(time / (time + dt)) {}
};

// A guess at where one deformable ends the step.
struct Trial {
  std::span<const Vec3> points;
  std::span<const Vec3> moves;  // by node
  double dt = 0;
  std::span<const Vec3> earlier;  // the moves of the guess before, if there was one
};

// One deformable's part of a system.
struct Terms {
  NodeSystem& system;
  std::uint32_t first = 0;

  void pull(std::uint32_t node, const Vec3& gradient) const { system.gradient[first + node] += gradient; }
  [[gnu::always_inline]] void couple(std::uint32_t row, std::uint32_t column, const Mat3& block) const {
    system.add(first + row, first + column, block);
  }
};

// Hessians are kept positive, by leaving out or overstating the parts that are not. A straight move that turns a stiff
// thread also stretches it, with a great tension that is only an error. So the part of a Hessian that comes from
// tension takes that which the last solve foresaw. Newton's method then converges at any stiffness.
class Elastic {
 public:
  virtual ~Elastic() = default;

  // Notes the strains that the next step begins with, and returns the energy that they store.
  virtual double begin(const ItemState& state) = 0;

  virtual void add_terms(const ItemState& state, const Trial& trial, const Terms& terms) const = 0;

  // About the greatest with which it holds one point to the next.
  virtual double link_stiffness(const ItemState& /*state*/) const { return 0; }

  // Changes the material so that the step must be solved further, and says whether it did.
  virtual bool stiffen(ItemState& /*state*/, const Trial& /*trial*/) const { return false; }

  // Keeps what the solved step changes for good.
  virtual void finish(ItemState& /*state*/, const Trial& /*trial*/) const {}
};

}  // namespace kiln
