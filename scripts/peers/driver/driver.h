// Makes another physics engine answer to the command line of `kiln bake`, with kiln's readers and writers.
#pragma once

#include <memory>

#include "scripts/peers/driver/peer_scene.h"

namespace kiln::peers {

// Bodies are numbered as in PeerScene::bodies.
class Engine {
 public:
  virtual ~Engine() = default;
  virtual void aim(std::uint32_t kinematic_body, const Pose& at_end_of_step, double dt) = 0;
  virtual void step(double dt) = 0;
  virtual Motion motion_of(std::uint32_t body) const = 0;
  virtual bool is_asleep(std::uint32_t body) const = 0;
};

using EngineFactory = std::unique_ptr<Engine> (*)(const PeerScene& scene, int threads);

// The whole of a driver's main. Exit statuses are those of kiln.
int run_driver(int argc, char** argv, EngineFactory make_engine);

}  // namespace kiln::peers
