#pragma once

#include "core/frame/shot.h"

namespace kiln {

// From a shot's axes and unit to those of glTF and OBJ. Every frame of reference is converted, so no node needs a
// correction.
struct ToYUpMetres {
  explicit ToYUpMetres(const Shot& shot) : up(shot.up), metres(metres_in(shot.unit)) {}

  Vec3 direction(const Vec3& v) const { return up == UpAxis::kY ? v : Vec3{v.x, v.z, -v.y}; }
  Vec3 point(const Vec3& p) const { return direction(p) * metres; }
  Vec3 scale(const Vec3& s) const { return up == UpAxis::kY ? s : Vec3{s.x, s.z, s.y}; }
  Quat rotation(const Quat& q) const { return make_quat(direction(q.vector()), q.w); }

  std::vector<Vec3> points(std::vector<Vec3> all) const {
    for (Vec3& each : all) each = point(each);
    return all;
  }

  UpAxis up;
  double metres;
};

}  // namespace kiln
