// What makes sand of a liquid: it is rigid until its shear stress reaches the yield surface of Drucker and Prager 1952,
// "Soil mechanics and plastic analysis or limit design", and it rubs on walls by Coulomb's law.
//
// The stresses are the multipliers of a strain rate of zero. They are found by projected gradients with Nesterov's
// momentum, and kept from kick to kick, so a heap that can stand comes to a dead stop. The projection gives the smooth
// part of the pressure, which these iterations would be slow to find, and they add the rest.
#pragma once

#include "core/liquid/kick/pressure.h"

namespace kiln::liquid {

class FrictionSolver {
 public:
  // Before the projection: adds the forces of the last kick's stresses to the flow.
  void begin(Stencil& stencil, const Particles& particles, const Stencil::Setting& setting, PressureProblem& problem);

  // After it. The particles get their new stresses, and the walls their impulses.
  void finish(Stencil& stencil, int iterations, const KickUnits& units, PressureProblem& problem, Particles& particles);

 private:
  struct Grain {
    std::uint32_t particle = 0;
    float step = 0, friction = 0, cohesion = 0;
    float interlocking = 0;  // the most that is added to its pressure for its strength
    float room = 0;          // the compression that it gives way to, since it is loose
    Symmetric correction;
    Symmetric stress, stress_ahead;  // the second is where the momentum leads
    Float4 force{};                  // as a change of velocity
  };
  struct Grip {
    Contact* contact = nullptr;
    std::uint32_t slot = 0;  // in Particle::tractions
    double step = 0, friction = 0;
    Vec3 first, traction, traction_ahead;  // impulses on the particle
  };
  struct Faces {
    Int4 others;
    Vectors4 halves;  // of their areas
  };
  struct Batch {
    std::vector<Grain> grains;
    std::vector<Faces> faces;
    std::vector<std::uint32_t> face_ends;  // by grain
    std::vector<Grip> grips;
  };

  void add_grain(Batch& batch, std::uint32_t i, Stencil& stencil, const Particle& particle,
                 const Stencil::Setting& setting, const PressureProblem& problem);
  void apply_stresses(Batch& batch, const Stencil& stencil, bool ahead, std::vector<Float4>& flow) const;
  void relax_stresses(Batch& batch, const PressureProblem& problem, float momentum, bool is_last);
  static void relax_grips(Batch& batch, const PressureProblem& problem, std::span<const Twist> changes, double reach,
                          double momentum);
  std::vector<Twist> changes_of(const Boundary& boundary, bool ahead) const;

  std::vector<Batch> batches_;  // by chunk
  std::vector<Tensor> loads_;   // by particle: its stress, corrected
};

}  // namespace kiln::liquid
