#pragma once

#include <span>

#include "io/export/observer/history.h"

namespace kiln {

// A body's motion from one sample to the next: a cubic for its centre, and a steady turn about that.
struct BodyKnot {
  BodySample sample;
  Vec3 centre, linear, quadratic, cubic;  // by powers of the seconds since the sample
  Vec3 spin;
  Vec3 acceleration;  // from the velocity of this sample to that of the next
  Aabb bounds;

  Vec3 centre_at(double t) const { return centre + (linear + (quadratic + cubic * t) * t) * t; }
  Vec3 velocity_at(double t) const { return linear + (quadratic * 2 + cubic * (3 * t)) * t; }
  Quat rotation_at(double t) const;
};

// Points are given in the frame of the body's pivot.
class RigidHistory {
 public:
  // `points` are those that are shown, and must outlive it.
  RigidHistory(const LightPace& pace, BodyId body, std::span<const Vec3> points = {});

  void add(const Frame& frame);  // throws InputError if any of the body is as fast as light
  void forget(const Eye& eye) { history_.forget(eye, pace_); }

  Emission emission(const Eye& eye, const Vec3& point) const;    // with the body's Lorentz contraction
  Emission pivot_at(std::int64_t sample, double seconds) const;  // as baked

  struct Seen {
    BodySample sample;
    double doppler = 1;
  };
  Seen seen(const Eye& eye) const;  // its pivot

 private:
  void join(BodyKnot& from, const BodyKnot& to) const;
  void check(const Quat& rotation, const Vec3& velocity, const Vec3& spin) const;

  LightPace pace_;
  BodyId id_;
  std::span<const Vec3> points_;
  Vec3 centre_;
  double radius_ = 0;
  std::int64_t added_ = 0;
  KnotHistory<BodyKnot> history_;  // only the first sample of a static body
  Presence presence_;
};

}  // namespace kiln
