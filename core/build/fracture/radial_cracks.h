// How a pane breaks: cracks run out from the impact and fork, and short cracks cross between them in broken rings.
#pragma once

#include "core/base/random.h"
#include "core/build/fracture/voronoi.h"

namespace kiln {

struct PaneImpact {
  Vec3 point;   // in the shape's frame
  Vec3 normal;  // unit; every crack is parallel to it
};

inline constexpr std::uint32_t kFewestRays = 3;  // so that no wedge spans half a turn

class RadialCracks {
 public:
  // Throws InputError if the impact is farther than `margin` beside the body that has these vertices.
  RadialCracks(std::span<const Vec3> vertices, const PaneImpact& impact, double margin);

  // A point in or near the body. They fall as densely as shards do.
  Vec3 draw(RandomStream& random) const;
  static std::uint32_t samples_for(std::uint32_t cells);

  // `count` of the cells share the samples about equally. A few more may hold none, and little or none of the body.
  std::vector<ConvexCell> cells(std::span<const Vec3> samples, std::uint32_t count, const Aabb& bounds,
                                std::uint64_t seed) const;

 private:
  Vec3 origin_;
  Mat3 axes_;    // z is the normal
  Aabb extent_;  // of the body, along the axes from the origin
  double reach_ = 0;
};

}  // namespace kiln
