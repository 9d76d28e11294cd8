// Pools that are still are set aside, and cost nothing until something comes near. They go on loading what holds them,
// and hold the bodies that they carry in place.
#pragma once

#include "core/liquid/kick/kick.h"

namespace kiln::liquid {

// On a body, as an acceleration; or on a point of a deformable, as a force.
struct HeldLoad {
  BodyId body = kNone;
  std::uint32_t point = kNone;
  Twist load;
};

struct SleepingPool {
  Particles particles;
  Aabb bounds;
  std::vector<CellKey> cells;         // rising
  std::map<BodyId, Pose> neighbours;  // the obstacles that it may be resting on, as they were
  std::vector<HeldLoad> loads;
  bool is_cold = false;  // it came from a stored state, so it has no pressures or loads yet
};

struct SleepingPools {
  // Sets the particles at rest.
  SleepingPool& add(Particles particles, double spacing);

  // Just after a kick: times how long each particle has been still, and takes the pools in which all have been for
  // long.
  void take_still_ones(Particles& awake, const Kicker& kicker, const Stencil::Setting& setting,
                       const SubsystemStep& step);

  // Each gives back the pools that must wake, and returns whether one of those was cold.
  bool wake_disturbed(Particles& awake, const SceneDescription& scene, const Solids& solids, const SubsystemStep& step);
  bool wake_touched(Particles& awake, double spacing);

  // For the interval of a kick.
  void pass_loads(Solids& solids, WetPoints& wet, const SubsystemStep& step, double interval) const;

  Aabb bounds() const;

  std::vector<SleepingPool> pools;

 private:
  bool wake(Particles& awake, const std::vector<bool>& chosen);
};

}  // namespace kiln::liquid
