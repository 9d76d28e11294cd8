// Finds where bodies touch over an area, and makes glue of it.
#pragma once

#include "core/scene/scene.h"

namespace kiln {

// All the area over which two bodies touch, in the world at time 0.
struct Bond {
  BodyId a = kNone, b = kNone;  // a is the first by place
  double area = 0;
  Vec3 centroid;
  Vec3 normal;              // unit, from a to b; the mean, if the area is not flat
  double least_moment = 0;  // the second moment of the area about its weakest axis
  Mat3 moments;             // and `outline`, as in BondSection
  std::vector<BondSection::Corner> outline;
};

struct BondSearch {
  std::vector<BodyId> bodies;    // rising; they bond with each other
  std::vector<BodyId> supports;  // rising; they bond with `bodies` only
  std::optional<double> gap;     // how far faces may be apart or overlap; by default kUsualGap of the smaller body
};

inline constexpr double kUsualGap = 1e-3;  // of the diagonal of a body's bounds

// By rising a, then b. Two bodies of which neither can move get none.
std::vector<Bond> find_bonds(const SceneDescription& scene, const BondSearch& search);

// `strength` is a stress, in the scene's units.
JointDescription glue_of(const Bond& bond, double strength);

}  // namespace kiln
