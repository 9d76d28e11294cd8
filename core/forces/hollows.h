// The air that a shape keeps dry under the waterline, as in a boat or a sealed cavity.
//
// The waterline cuts the shape's surface into connected patches. One that encloses a positive volume is an outside, and
// is wet. One that encloses a negative volume lines a basin, which water cannot reach. When the rim dips under, or
// through a hole, the two become one patch, and the basin is wet from then on.
#pragma once

#include "core/forces/submerged.h"

namespace kiln {

// Under water is where dot(normal, point) < level, in the shape's frame.
struct Waterline {
  Vec3 normal;  // unit
  double level = 0;

  double depth_of(const Vec3& point) const { return level - dot(normal, point); }
};

// Whether there is any way up in which the shape might hold a basin. It takes three convex parts.
bool may_be_hollow(const Shape& shape);

class Hollows {
 public:
  Hollows() = default;
  explicit Hollows(const Shape& shape);

  const TriangleMesh& surface() const { return surface_; }

  // Returns the faces that line the dry basins. `wet`, by vertex, is all that lasts between calls, and starts empty.
  // What is under water and not dry becomes wet, and what faces downward above the water drains.
  std::vector<Triangle> flood(const Waterline& water, std::vector<char>& wet) const;

  // Of the basins with these faces, which may be from a slightly different waterline.
  Submerged dry_volume(std::span<const Triangle> faces, const Waterline& water) const;

  // Whether the point is in one of them, or straight above its waterline.
  bool shelters(std::span<const Triangle> faces, const Waterline& water, const Vec3& point) const;

 private:
  std::array<Vec3, 3> corners(const Triangle& face) const {
    return {surface_.vertices[face[0]], surface_.vertices[face[1]], surface_.vertices[face[2]]};
  }

  TriangleMesh surface_;
  std::vector<Vec3> outward_;  // by vertex
  double least_volume_ = 0;    // a patch with less may be the tip of a sliver, and lets in no water
};

// What a soup displaces as a shell of this thickness, which lies just above its triangles.
Submerged submerged_shell(const TriangleMesh& soup, double thickness, const Waterline& water);

}  // namespace kiln
