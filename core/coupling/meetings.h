// The one place where subsystems meet each other. They step in this order, and each is told this of the others:
//
//   deformables   the loads that the liquids' last kick put on their points
//   particles     the surfaces of the deformables, as obstacles; and the current of the liquids
//   liquids       those surfaces
//
// Collision groups decide who meets whom, as for bodies. Nothing here outlasts a step, so none of it is saved.
#pragma once

#include "core/subsystem/subsystem.h"

namespace kiln {

class DeformableSubsystem;
class LiquidSubsystem;

class Meetings {
 public:
  explicit Meetings(const SceneDescription& scene) : scene_(scene) {}

  // It must outlive this.
  void add(const Subsystem& subsystem);

  // Just before a subsystem takes the step, which so far tells it only of bodies.
  void prepare(const Subsystem& subsystem, SubsystemStep& step);

 private:
  // A deformable's surface through the step.
  struct Sheet {
    Collider collider;
    std::vector<Vec3> first_points;
    std::vector<double> masses;
    double volume = 0;
    bool moves = true;
  };

  void gather_loads();
  void follow_sheets(double dt);
  std::optional<Obstacle> obstacle_of(std::size_t item) const;
  void add_sheets(SubsystemStep& step) const;

  const SceneDescription& scene_;
  const DeformableSubsystem* deformables_ = nullptr;
  const LiquidSubsystem* liquids_ = nullptr;
  std::vector<Sheet> sheets_;  // by deformable
  std::vector<SurfaceLoad> loads_;
  bool sheets_are_behind_ = false;
};

}  // namespace kiln
