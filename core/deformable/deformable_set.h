// All of a scene's deformables. Each step, those that may reach each other or the same dynamic body form an island.
#pragma once

#include <deque>

#include "core/deformable/substepper.h"

namespace kiln {

class DeformableSet {
 public:
  // The scene must outlive it.
  DeformableSet(const SceneDescription& scene, PinGuide guide);

  void step(const SubsystemStep& step, SubsystemLog& log);
  SubsystemSample sample() const;

  // These two are all its state.
  std::deque<Deformable> deformables;
  BodyHistories histories;

 private:
  // What one deformable may touch in this step: a swept box with a speculative margin, and the bodies in it.
  struct Reach {
    Aabb box;
    std::vector<Obstacle> bodies;
    std::vector<BodyConstraint> constraints;
    bool is_new = true;  // it has not been solved with this box
  };
  struct Island {
    std::unique_ptr<Substepper> stepper;  // made when it is first needed
    std::vector<Obstacle> bodies;
    BodyHistories histories;  // after the step
    bool driven = false, asleep = false;
  };
  using Members = std::vector<std::uint32_t>;  // indices of deformables, rising

  void set_reach(Deformable& deformable, const Aabb& swept, const SubsystemStep& step);
  void form_islands();
  void solve_new_islands(const SubsystemStep& step);
  void solve(const Members& members, Island& island, const SubsystemStep& step);
  bool widen_reaches(const SubsystemStep& step);
  void finish(const Members& members, Island& island, const SubsystemStep& step, SubsystemLog& log);
  void finish_islands(const SubsystemStep& step, SubsystemLog& log);

  PinGuide guide_;
  double tolerance_;
  std::vector<Reach> reaches_;  // by deformable
  std::map<Members, Island> islands_;
};

}  // namespace kiln
