// Incompressible air that carries smoke, heat and fuel, in the manner of Fedkiw, Stam and Jensen 2001, "Visual
// Simulation of Smoke". Its steps are its own, and longer than the bodies'. It holds only what is added to the scene's
// wind, so the air beyond its tiles is that wind.
#pragma once

#include <functional>

#include "core/air/air_state.h"
#include "core/air/projection.h"
#include "core/scene/particles.h"
#include "core/subsystem/draught.h"

namespace kiln::air {

// What is around the air, at the end of a step of the bodies.
struct Surroundings {
  double time = 0, dt = 0;
  Vec3 gravity;
  double usual_gravity = 0;                                        // the Earth's, as a scale of time
  double density = 0;                                              // of still air
  std::function<Vec3(const Vec3&)> wind;                           // or none
  std::function<std::vector<Obstacle>(const Aabb&)> obstacles_in;  // or none
  std::function<std::vector<Vec3>()> riders;  // or none: the places of what the grid must follow too
};

class Air : public Draught {
 public:
  explicit Air(const AirDescription& description);  // which must outlive it

  void add(const Puff& puff) { state_.puffs.push_back(puff); }

  // Takes a step if one is due. Throws InputError past kMostAirCells, and returns false if a number is not finite.
  bool keep_up(const Surroundings& surroundings);

  Vec3 at(const Vec3& point) const override {
    return to_vec3(velocity_at(tiles_, state_.face_velocity, point / state_.cell_size));
  }

  // Carried from the time of its last step to this one, which is near.
  AirSample sample(double time) const;

  const AirState& state() const { return state_; }
  // Returns false if the state's parts do not fit each other.
  bool restore(AirState state);

 private:
  void regrid(const Surroundings& surroundings);
  void carry(double dt);
  void react(const Vec3& gravity, double dt);
  void project(double dt, double usual_gravity);
  double find_fastest(std::span<const Obstacle> obstacles, double body_step) const;
  void step(const Surroundings& surroundings, double dt, double early);
  void note_pushes(std::span<const Obstacle> obstacles, double density);

  const AirDescription& description_;
  AirState state_;
  Tiles tiles_;

  // Scratch.
  Walls walls_;
  PoissonSolver solver_;
  Scalars sources_, push_;
  mutable Field origins_, carried_, spare_;
};

}  // namespace kiln::air
