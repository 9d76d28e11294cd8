// Where particles meet the air: each newborn puff gives it smoke, heat or fuel, one that a blast throws takes those
// along, and its grid follows them all.
#pragma once

#include "core/air/air.h"
#include "core/particles/particle_system.h"

namespace kiln {

class PuffsInAir {
 public:
  // Both must outlive it. The systems are the scene's, at time 0.
  PuffsInAir(const SceneDescription& scene, std::span<const ParticleSystem> systems);

  const Draught& draught() const { return air_; }
  void step(const SubsystemStep& step, SubsystemLog& log);  // after the systems
  AirSample sample(double time) const { return air_.sample(time); }

  std::string save(std::string start) const;  // after `start`
  void restore(std::string_view bytes);       // throws UnfitSavedRun

  // A puff that an impulse has sent through the air, until it has spent that speed.
  struct Thrown {
    std::uint64_t id = 0;
    Vec3 velocity, last_mark;
    double way = 0, next_mark = 0;  // how far it has come, and where it next gives the air its smoke
  };

 private:
  struct Source {
    const ParticleSystemDescription* description = nullptr;
    const ParticleSystem* system = nullptr;
    Turbulence eddies;
    bool burns = false;
  };

  static std::array<float, 4> contents_of(const Source& source, const Particle& puff, double time, double share);
  void take_births(std::size_t source);
  void take_blows(std::size_t source, const SubsystemStep& step);
  void follow_thrown(std::size_t source, const SubsystemStep& step);
  air::Surroundings surroundings(const SubsystemStep& step) const;

  const SceneDescription& scene_;
  std::vector<Source> sources_;
  std::vector<std::uint64_t> next_ids_;      // by source: of the first puff that the air has not been given
  std::vector<std::vector<Thrown>> thrown_;  // by source
  air::Air air_;
};

}  // namespace kiln
