// One system of particles. A step emits, integrates each particle freely, corrects the flights that hit a body, and
// removes the dead. Particles do not act on each other or on bodies, so each writes only its own slot.
#pragma once

#include "core/particles/emitter.h"
#include "core/particles/turbulence.h"

namespace kiln {

// All that changes in a system.
struct ParticleState {
  std::vector<Particle> particles;  // by rising id
  EmitterProgress progress;
  double time = 0;
};

class ParticleSystem {
 public:
  // The first two must outlive it.
  ParticleSystem(const SceneDescription& scene, const ParticleSystemDescription& description,
                 const EmitterSetting& setting);

  ShotParticles describe() const;
  void step(const SubsystemStep& step, SubsystemLog& log);
  ParticleSample sample() const;

  const ParticleState& state() const { return state_; }

  // By rising id: the velocities with which the puffs of the last step were born.
  using Throw = std::pair<std::uint64_t, Vec3>;
  const std::vector<Throw>& throws() const { return throws_; }

  // Returns false if the state cannot be this system's.
  bool restore(ParticleState state);

 private:
  class Hosts;

  bool is_stuck(const Particle& particle) const {
    return description_.on_contact == ParticleContact::kStick && particle.support != kNone;
  }
  bool is_gone(const Particle& particle, double instant) const;
  void emit(const SubsystemStep& step, SubsystemLog& log);
  void take_in_puffs(const SubsystemStep& step);
  void bear_outside_bodies(std::span<Particle> newborn, const SubsystemStep& step);
  std::optional<Aabb> integrate(const SubsystemStep& step);
  void resolve_contacts(const SubsystemStep& step, const Aabb& reach, SubsystemLog& log);
  void tumble(std::span<const Obstacle> obstacles, const SubsystemStep& step);
  std::vector<Obstacle> obstacles_near(const SubsystemStep& step, const Aabb& reach) const;
  void report(SubsystemLog& log, const std::string& kind, const std::string& what) const;

  const SceneDescription& scene_;
  const ParticleSystemDescription& description_;
  ParticleEmitter emitter_;
  Turbulence turbulence_;
  ParticleState state_;
  std::vector<Throw> throws_;
  std::vector<ParticleFlight> flights_;  // scratch, by particle
};

// Whether a force that is given in newtons names the system.
bool is_aimed_at_by_newtons(const SceneDescription& scene, const std::string& name);

}  // namespace kiln
