#pragma once

#include <functional>

#include "core/geometry/bvh.h"
#include "core/geometry/triangle_mesh.h"

namespace kiln {

// Questions about where a mesh's surface is. The mesh must outlive its index.
class SurfaceIndex {
 public:
  explicit SurfaceIndex(const TriangleMesh& mesh);

  // The distance to the surface, or `limit` if that is less. A close limit makes the search quick.
  double distance(const Vec3& point, double limit) const;

  // Calls visit(triangle, distance) for each that is no farther than `reach`.
  void for_each_within(const Vec3& point, double reach, const std::function<void(std::uint32_t, double)>& visit) const;

  // Calls visit(triangle, step) for each triangle on a ray from the point. The step is 1 where the ray leaves through
  // the triangle's front and -1 where it enters, so the steps add up to the point's winding number.
  void cast_ray(const Vec3& point, const std::function<void(std::uint32_t, int)>& visit) const;
  bool encloses(const Vec3& point) const;

  // Calls visit(a, b) for each pair of triangles that pass through each other. Touching does not count.
  void for_each_crossing(const std::function<void(std::uint32_t, std::uint32_t)>& visit) const;
  // Calls visit(triangle) for each that the segment passes through, even at its rim. An end that touches does not
  // count.
  void for_each_pierced(const Vec3& from, const Vec3& to, const std::function<void(std::uint32_t)>& visit) const;

 private:
  std::array<Vec3, 3> corners(std::uint32_t triangle) const;

  const TriangleMesh& mesh_;
  Bvh tree_;
};

}  // namespace kiln
