#pragma once

#include <vector>

#include "core/rigid/motion.h"
#include "core/scene/scene.h"

namespace kiln {

struct BodyInertia {
  double mass = 0;  // 0 for a body that is never dynamic
  Vec3 moments;     // about the principal axes
  // The principal frame, in the pivot's. Bodies of one shape share it, unless their mass was placed by hand. It is
  // the identity for a body that is never dynamic.
  Pose frame;
};

std::vector<BodyInertia> body_inertias(const SceneDescription& scene);

inline Pose principal_pose(const BodyInertia& inertia, const Pose& pivot) { return pivot * inertia.frame; }
inline Pose pivot_pose(const BodyInertia& inertia, const Pose& principal) { return principal * inverse(inertia.frame); }

}  // namespace kiln
