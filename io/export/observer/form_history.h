#pragma once

#include "io/export/observer/history.h"

namespace kiln {

// Points that each go their own way, in a straight line from sample to sample: cloth, a skin, or a deforming mesh.
// Together they are contracted about their mean, by the velocity of that.
class FormHistory {
 public:
  FormHistory(const LightPace& pace, std::string name) : pace_(pace), name_(std::move(name)) {}

  void add(std::vector<Vec3> points, bool present);  // throws InputError if one is as fast as light
  void forget(const Eye& eye) { history_.forget(eye, pace_); }

  Emission emission(const Eye& eye, std::size_t point) const;
  double seen_sample(const Eye& eye) const;  // that of its mean; it has a fraction
  bool is_present(const Eye& eye) const { return presence_.near(seen_sample(eye)); }

 private:
  struct Knot {
    std::vector<Vec3> points;
    Vec3 mean, beta;
    Aabb bounds;
  };

  LightPace pace_;
  std::string name_;
  KnotHistory<Knot> history_;
  Presence presence_;
};

}  // namespace kiln
