#if !__has_include("core/rigid/joints/articulation.cpp")
#include "core/rigid/joints/articulation.h"

namespace kiln {

// Declines every assembly, which then moves by kicks.
bool Articulation::advance(const SceneDescription&, const std::vector<BodyInertia>&, const FreeMotion&,
                           const JointRows&, BodySet, std::span<const ArticulatedJoint>, double, double) {
  return false;
}

}  // namespace kiln
#endif
