// The liquids of a scene, in its own units.
#pragma once

#include "core/scene/scene.h"

namespace kiln {

inline constexpr std::size_t kMostLiquidParticles = 20'000'000;  // at one time

// A solid shape that is full of liquid at the start, but for what bodies and earlier fills occupy.
struct LiquidFill {
  Shape shape;
  Pose pose;
  Vec3 velocity;
};

// An opening that faces the velocity of the liquid that it pours.
struct LiquidInflow {
  Vec3 position, velocity;
  Vec3 across;  // unit, along its width
  double width = 0, height = 0;
  bool round = false;
  double start = 0, end = kInfinity;  // s
};

struct LiquidDescription {
  std::string name;
  std::uint32_t material = 0;  // only its colour counts
  double density = 1000;
  double viscosity = 0;        // dynamic
  double surface_tension = 0;  // kg/s^2
  bool has_surface = true;
  std::vector<LiquidFill> fills;
  std::vector<LiquidInflow> inflows;

  double friction = 0;       // the tangent of the angle of inner friction
  double cohesion = 0;       // a stress
  std::uint64_t groups = 1;  // as for bodies
  std::uint64_t collides_with = ~std::uint64_t{0};

  bool is_granular() const { return friction > 0; }
};

struct LiquidScene {
  double spacing = 0;  // between particles at rest, each of which stands for a cube of this edge
  std::vector<LiquidDescription> liquids;
  bool settles = false;  // they are damped, and nothing pours

  double particle_mass(std::uint32_t liquid) const { return liquids[liquid].density * spacing * spacing * spacing; }
};

}  // namespace kiln
