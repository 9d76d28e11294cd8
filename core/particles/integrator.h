// Integrates the free flight of the particles of one system through one step.
#pragma once

#include "core/particles/particle.h"
#include "core/particles/turbulence.h"
#include "core/subsystem/subsystem.h"

namespace kiln {

// Stands in for a mass that was not given. A power of two cancels exactly from a force for a unit of mass, and this one
// leaves nothing of a force in newtons, which was sized for bodies.
inline constexpr double kImmovableMass = 0x1p200;

class ParticleIntegrator {
 public:
  ParticleIntegrator(const SceneDescription& scene, const ParticleSystemDescription& system,
                     const Turbulence& turbulence, const SubsystemStep& step);

  // From the start of the step, or from the particle's birth if that is later.
  ParticleFlight integrate(const Particle& particle) const;

 private:
  // The exact solution of dv/dt = push - drag v over a span, for a steady push:
  //   v' = kept v + coast push,   x' = x + coast v + fall push.
  struct Relaxation {
    Relaxation(double drag, double seconds);

    double span, kept, coast, fall;
    // What the random force of the Langevin equation adds, as standard deviations over the thermal speed: to the
    // velocity, and to the position beyond what is correlated with that. They are exact: Gillespie 1996, "Exact
    // Numerical Simulation of the Ornstein-Uhlenbeck Process and Its Integral".
    double velocity_noise, position_noise;
  };

  // What the liquids around a particle do to it.
  struct Immersion {
    double share = 0;   // of the particle that is in them
    double drag = 0;    // 1/s
    Vec3 acceleration;  // in place of gravity, with the drag times their velocity
  };

  Immersion immersion_of(const Particle& particle) const;
  ParticleFlight integrate(const Particle& particle, const Relaxation& over, const Immersion& immersion) const;

  const SceneDescription& scene_;
  const ParticleSystemDescription& system_;
  const Turbulence& turbulence_;
  const SubsystemStep& step_;
  PointForces forces_;
  Vec3 gravity_;
  double density_;
  Relaxation whole_step_;
};

}  // namespace kiln
