// When and where the particles of one system are born. A birth has its own time within a step, and all else about it
// follows from the seed and the particle's id, so the step rate changes neither.
#pragma once

#include "core/particles/particle.h"
#include "core/particles/shape_sampler.h"
#include "core/particles/turbulence.h"
#include "core/subsystem/subsystem.h"

namespace kiln {

// What an emitter needs from core/rigid and core/mesh, which this folder may not include.
struct EmitterSetting {
  Pose carrier_frame;  // the principal frame of its carrier, in the pivot's
  PartHolds holds;
};

// All that changes in an emitter.
struct EmitterProgress {
  std::uint64_t next_id = 0;
  std::uint64_t streamed = 0;  // of the births that the rate asks for
  bool has_burst = false;
};

class ParticleEmitter {
 public:
  ParticleEmitter(const SceneDescription& scene, const ParticleSystemDescription& system,
                  const EmitterSetting& setting);

  // Adds a burst at time 0, so that the first frame shows it. A carrier's has to wait for the first step.
  void emit_at_start(EmitterProgress& progress, std::vector<Particle>& particles);

  // Adds the births up to the end of the step. Returns false if some were left out for want of room.
  bool emit(const SubsystemStep& step, EmitterProgress& progress, std::vector<Particle>& particles);

  // A particle of a shape, drawn anew for the `attempt`th time, from 0. It must have been born in this step.
  Particle reborn(const SubsystemStep& step, const Particle& particle, int attempt) const;

 private:
  // Where a particle starts, before it is given what is random.
  struct Origin {
    Vec3 position, velocity;
    Quat rotation;
    Vec3 normal;  // of a surface that it starts from, or zero
  };

  bool emit_on_schedule(const SubsystemStep& step, EmitterProgress& progress, std::vector<Particle>& particles);
  bool emit_at_events(const SubsystemStep& step, EmitterProgress& progress, std::vector<Particle>& particles) const;
  bool emit_at_churns(const SubsystemStep& step, EmitterProgress& progress, std::vector<Particle>& particles) const;
  bool counts(const Event& event) const;
  Origin origin_of(const Event& event, const SubsystemStep& step) const;
  Origin draw_origin(const SubsystemStep& step, const std::optional<Obstacle>& carrier, double time,
                     ParticleDraws& draws) const;
  double share_of_heat(const Particle& particle, Vec3 deviations) const;
  Particle make(std::uint64_t id, double time, const Origin& origin, ParticleDraws& draws) const;

  const SceneDescription& scene_;
  const ParticleSystemDescription& system_;
  const EmitterDescription& emitter_;
  Turbulence eddies_;
  Pose pose_;  // in the carrier's principal frame, or in the world
  std::optional<VolumeSampler> volume_;
  std::optional<SurfaceSampler> surface_;
};

}  // namespace kiln
