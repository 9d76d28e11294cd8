#include "core/subsystem/blend.h"

namespace kiln {
namespace {

template <class T>
void move_toward(T& value, const T& target, double share) {
  value += (target - value) * share;
}

// Cloth tears as a step begins, so within the step it has the later splits.
void blend_points(DeformableSample& sample, const DeformableSample& after, double share) {
  for (std::size_t s = sample.splits.size(); s < after.splits.size(); ++s) {
    sample.points.push_back(Vec3(sample.points[after.splits[s].from]));
    sample.velocities.push_back(Vec3(sample.velocities[after.splits[s].from]));
  }
  sample.splits = after.splits;
  for (std::size_t i = 0; i < sample.points.size(); ++i) {
    move_toward(sample.points[i], after.points[i], share);
    move_toward(sample.velocities[i], after.velocities[i], share);
  }
  move_toward(sample.pin_force, after.pin_force, share);
  sample.asleep = sample.asleep && after.asleep;
}

// A particle that is born in the step shows from its end. One that dies in it coasts until then.
void blend_particles(ParticleSample& sample, const ParticleSample& after, double share, double dt) {
  std::size_t j = 0;
  for (std::size_t i = 0; i < sample.ids.size(); ++i) {
    while (j < after.ids.size() && after.ids[j] < sample.ids[i]) ++j;
    if (j == after.ids.size() || after.ids[j] != sample.ids[i]) {
      sample.positions[i] += sample.velocities[i] * (share * dt);
      continue;
    }
    move_toward(sample.positions[i], after.positions[j], share);
    move_toward(sample.velocities[i], after.velocities[j], share);
    move_toward(sample.widths[i], after.widths[j], share);
    move_toward(sample.ages[i], after.ages[j], share);
    if (!sample.temperatures.empty()) move_toward(sample.temperatures[i], after.temperatures[j], share);
    if (!sample.turns.empty()) move_toward(sample.turns[i], after.turns[j], share);
  }
}

}  // namespace

SubsystemSample blend(const SubsystemSample& before, const SubsystemSample& after, double share, double dt) {
  SubsystemSample sample = before;
  for (std::size_t i = 0; i < sample.deformables.size(); ++i)
    blend_points(sample.deformables[i], after.deformables[i], share);
  for (std::size_t i = 0; i < sample.particles.size(); ++i)
    blend_particles(sample.particles[i], after.particles[i], share, dt);
  move_toward(sample.time, after.time, share);
  move_toward(sample.kinetic_energy, after.kinetic_energy, share);
  move_toward(sample.potential_energy, after.potential_energy, share);
  return sample;
}

}  // namespace kiln
