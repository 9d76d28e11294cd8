// What passes between a liquid and the points of the deformables that it wets.
//
// Cloth is far lighter than the liquid on it, and could not be stepped under a load that is a step old. So each point
// takes the layer of liquid that touches it into its own step, as a drag toward the velocity that the kick gave both.
// What that drag passes to the point is taken from the layer at the next kick, so momentum is kept, but for the few
// steps in which the drag outlasts a layer that has left. The scheme is that of Fernandez, Mullaert and Vidrascu 2013,
// "Explicit Robin-Neumann schemes for the coupling of incompressible fluids with thin-walled structures".
#pragma once

#include "core/liquid/boundary/solids.h"
#include "core/liquid/particle.h"

namespace kiln::liquid {

struct WetPoint {
  PointLoad load;       // for the deformable's next step
  Vec3 felt;            // the force in its last step, with the drag
  Vec3 push;            // the force until the next kick
  Vec3 owed;            // the impulse that kicks have given it, and that it has yet to get
  Vec3 gathered;        // the impulse that it has got in this step
  Vec3 dragged;         // the impulse that the drag has given it since the last kick
  double layer = 0;     // the mass of liquid that touches it
  double clinging = 0;  // the mass behind its drag: the layer, or what is left of a thicker one that it has just had
};

// A particle's part in a point's layer.
struct LayerPart {
  std::uint64_t particle = 0;  // its id
  BodyId body = kNone;
  std::uint32_t point = 0;
  double mass = 0;
};

struct WetSurface {
  std::vector<WetPoint> points;
  std::vector<Vec3> steady_forces;  // by point: as they were when they last changed enough to wake it
  bool is_steady = false;
};

struct WetPoints {
  // Before and after the liquid's part of a step.
  void begin_step(const SubsystemStep& step);
  void end_step(double dt);
  void drift(double length);

  // Before a kick: takes from the particles what their drag gave. The kick then fills in the layers anew.
  void settle_drag(Particles& particles, const LiquidScene& scene);

  WetPoint& at(const Obstacle& surface, std::uint32_t point);

  std::map<BodyId, WetSurface> surfaces;
  std::vector<LayerPart> layers;
};

}  // namespace kiln::liquid
