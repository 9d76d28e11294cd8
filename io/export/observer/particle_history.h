#pragma once

#include "io/export/observer/history.h"

namespace kiln {

// One set of particles. Each goes straight from sample to sample, and after its last goes on for one more step.
class ParticleHistory {
 public:
  ParticleHistory(const LightPace& pace, std::string name) : pace_(pace), name_(std::move(name)) {}

  void add(ParticleSample sample);  // throws InputError if one is as fast as light
  void forget(const Eye& eye) { history_.forget(eye, pace_); }

  // Each particle as it was in the world when its light left it. There is no surface.
  ParticleSample emitted(const Eye& eye) const;

 private:
  struct Knot {
    ParticleSample sample;
    std::vector<Vec3> ends;           // where each is a step later
    std::vector<std::uint32_t> next;  // its place in the next sample, or kNone
    Aabb bounds;                      // of its positions, and of the ends of the sample before
  };

  LightPace pace_;
  std::string name_;
  KnotHistory<Knot> history_;
};

}  // namespace kiln
