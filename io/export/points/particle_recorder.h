// Gathers particles and liquids for the formats that are not written frame by frame.
#pragma once

#include "core/frame/shot.h"
#include "io/export/points/array_spool.h"

namespace kiln {

class ParticleRecorder {
 public:
  // One series for each list of a ParticleSample.
  struct Recorded {
    ArraySpool::Series ids, positions, velocities, widths, temperatures, ages, turns, vertices, triangles;
    bool has_temperatures = false;
  };

  ParticleRecorder(const AtomicFile& output, const Shot& shot) : spool_(output), items_(shot.particles.size()) {}

  void add(std::size_t index, const ParticleSample& sample) {
    Recorded& item = items_[index];
    spool_.add(item.ids, sample.ids);
    spool_.add(item.positions, sample.positions);
    spool_.add(item.velocities, sample.velocities);
    spool_.add(item.widths, sample.widths);
    spool_.add(item.temperatures, sample.temperatures);
    spool_.add(item.ages, sample.ages);
    spool_.add(item.turns, sample.turns);
    spool_.add(item.vertices, sample.surface.vertices);
    spool_.add(item.triangles, sample.surface.triangles);
    item.has_temperatures = item.has_temperatures || !sample.temperatures.empty();
  }

  const Recorded& item(std::size_t index) const { return items_[index]; }  // into Shot::particles
  ArraySpool& spool() { return spool_; }

 private:
  ArraySpool spool_;
  std::vector<Recorded> items_;
};

}  // namespace kiln
