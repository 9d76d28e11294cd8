// Where particles meet the air: each newborn puff gives it smoke, heat or fuel, and its grid follows them all.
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

 private:
  struct Source {
    const ParticleSystemDescription* description = nullptr;
    const ParticleSystem* system = nullptr;
    Turbulence eddies;
    bool burns = false;
  };

  void take_births(std::size_t source);
  air::Surroundings surroundings(const SubsystemStep& step) const;

  const SceneDescription& scene_;
  std::vector<Source> sources_;
  std::vector<std::uint64_t> next_ids_;  // by source: of the first puff that the air has not been given
  air::Air air_;
};

}  // namespace kiln
