// Takes an island through one step of the world, in as many substeps as it needs.
//
// An implicit step damps whatever it does not resolve, so a bounce that lasts a few steps would lose most of its
// energy. A substep is halved if it changes a speed by much, or if Newton's method cannot solve it.
#pragma once

#include "core/deformable/body_course.h"
#include "core/deformable/island_solver.h"

namespace kiln {

struct WholeStep {
  const SubsystemStep& step;
  const PinGuide& guide;
  const BodyHistories& histories;
  std::span<const BodyConstraint> constraints;  // sorted by place()
  double tolerance = 0;                         // as in IslandTask
  double sleep_damping = 0;                     // 1/s
};

class Substepper {
 public:
  explicit Substepper(std::vector<Deformable*> deformables) : solver_(std::move(deformables)) {}

  // It can be done again with more bodies, once the deformables are rewound. The bodies are by rising id.
  void solve(const WholeStep& whole, std::span<const Obstacle> bodies);
  const Aabb& swept_box(std::uint32_t slot) const { return swept_[slot]; }

  // Commits the step, and adds the histories of the bodies that it pushed.
  void finish(SubsystemLog& log, BodyHistories& histories);

  // It holds the last substep.
  const IslandSolver& solver() const { return solver_; }

 private:
  // The change of speed in a substep of the thing that it does most to, and the speed that it is measured against.
  struct Jolt {
    double change = 0, speed = 0;
    double energy = 0;
  };

  double take_substep(const WholeStep& whole, double from);
  bool try_substep(const WholeStep& whole, double from, double to);
  std::vector<BodyConstraint> constraints_in(const WholeStep& whole, double substep) const;
  Jolt greatest_jolt(double substep) const;
  void accept(double substep);
  void commit(double share);

  IslandSolver solver_;
  std::span<const Obstacle> bodies_;  // during `solve`
  std::vector<BodyCourse> courses_;
  BodyHistories histories_;  // by substep
  std::vector<Aabb> swept_;
  std::vector<Vec3> pin_forces_;  // by slot: the mean so far
  SubsystemLog log_;
  Pace pace_;
  double memory_ = 0, last_share_ = 1;
};

}  // namespace kiln
