// What happens to the particles between kicks. They keep time with the bodies, so none is ever shown inside one.
#pragma once

#include "core/liquid/boundary/wet_points.h"

namespace kiln::liquid {

// Of the particles that are awake.
struct Extremes {
  Aabb bounds;
  double top_speed = 0;       // with what forces have added; not finite if any is not
  double top_push = 0;        // that alone
  std::uint32_t fastest = 0;  // its liquid

  void add(const Particle& particle);
  void operator+=(const Extremes& other);
};

Extremes extremes_of(const Particles& particles);

struct DriftOutcome {
  Extremes extremes;
  bool has_impacts = false;       // which came after those were found
  std::uint32_t pinched = kNone;  // a liquid that a thin wall passed through,
  BodyId pinched_by = kNone;      // and its obstacle
};

// Moves the particles and the solids on by so many seconds.
DriftOutcome drift(Particles& particles, Solids& solids, WetPoints& wet, const LiquidScene& scene, double length);

// Adds what the scene's forces do in the step to Particle::pushed.
void push(Particles& particles, const SceneDescription& scene, const SubsystemStep& step, const Aabb& bounds);

}  // namespace kiln::liquid
