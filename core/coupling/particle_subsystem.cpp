#include "core/coupling/make_subsystems.h"
#include "core/coupling/puffs_in_air.h"
#include "core/mesh/containment.h"
#include "core/particles/particle_system.h"
#include "core/rigid/inertia.h"
#include "core/world/field_lists.h"

namespace kiln {
namespace {

struct ParticleFields : CommonFields {
  using CommonFields::fields;
  KILN_SAVE_ALL(ParticleAnchor, coordinates, triangle)
  KILN_SAVE_ALL(Particle, id, position, velocity, born, dies, width, heat, support, anchor, turn, draught)
  KILN_SAVE_ALL(EmitterProgress, next_id, streamed, has_burst)
  KILN_SAVE_ALL(ParticleState, particles, progress, time)
};

// Particles add nothing to a frame's energies, since emitters and the air give and take theirs at will.
class ParticleSubsystem : public Subsystem {
 public:
  explicit ParticleSubsystem(const SceneDescription& scene) {
    std::vector<BodyInertia> inertias;
    systems_.reserve(scene.particles->systems.size());
    for (const ParticleSystemDescription& description : scene.particles->systems) {
      EmitterSetting setting{{}, [this](const Part& part, const Vec3& point) { return inside_.holds(part, point); }};
      if (const BodyId carrier = description.emitter.carrier; carrier != kNone) {
        if (inertias.empty()) inertias = body_inertias(scene);
        setting.carrier_frame = inertias[carrier].frame;
      }
      systems_.emplace_back(scene, description, setting);
    }
    if (scene.particles->air) air_.emplace(scene, systems_);
  }

  void describe(Shot& shot) const override {
    for (const ParticleSystem& system : systems_) shot.particles.push_back(system.describe());
    shot.has_air = air_.has_value();
  }

  void step(const SubsystemStep& step, SubsystemLog& log) override {
    SubsystemStep in_air = step;
    if (air_) in_air.draught = &air_->draught();
    for (ParticleSystem& system : systems_) system.step(in_air, log);
    if (air_ && log.not_finite.empty()) air_->step(step, log);
  }

  SubsystemSample sample() const override {
    SubsystemSample sample;
    for (const ParticleSystem& system : systems_) sample.particles.push_back(system.sample());
    sample.time = systems_.front().state().time;
    return sample;
  }

  void complete(SubsystemSample& sample) const override {
    if (air_) sample.air = air_->sample(sample.time);
  }

  std::string save() const override {
    std::string bytes;
    for (const ParticleSystem& system : systems_) bytes += ArchiveWriter<ParticleFields>::bytes_of(system.state());
    return air_ ? air_->save(std::move(bytes)) : bytes;
  }

  void restore(std::string_view bytes) override {
    ArchiveReader<ParticleFields> archive(bytes);
    for (ParticleSystem& system : systems_) {
      ParticleState state;
      archive(state);
      if (!system.restore(std::move(state))) throw UnfitSavedRun("a particle lies on a body that the scene lacks");
    }
    if (air_) return air_->restore(archive.rest());
    if (!archive.is_used_up()) throw UnfitSavedRun("it has more systems of particles than the scene");
  }

 private:
  Containment inside_;
  std::vector<ParticleSystem> systems_;
  std::optional<PuffsInAir> air_;
};

}  // namespace

std::unique_ptr<Subsystem> make_particles(const SceneDescription& scene) {
  return std::make_unique<ParticleSubsystem>(scene);
}

}  // namespace kiln
