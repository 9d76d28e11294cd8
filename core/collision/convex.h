// The convex pieces that all shapes are made of, and what the narrow phase asks of them.
#pragma once

#include <cstdint>

#include "core/base/inline_vector.h"
#include "core/geometry/convex_hull.h"
#include "core/math/aabb.h"

namespace kiln {

enum class ConvexKind : std::uint8_t { kSphere, kCapsule, kCylinder, kBox, kHull, kTriangle, kPlane };

// A core, grown all round by `rounding`, its convex radius. A sphere's core is a point and a capsule's a segment.
// A cone is a cylinder that tapers: half.x is the radius at its bottom, and half.z that at its top.
struct Convex {
  ConvexKind kind = ConvexKind::kSphere;
  Vec3 origin;
  Mat3 axes = kIdentity;  // y is a capsule's or cylinder's axis and a plane's normal; a triangle's corners, from origin
  Vec3 half;              // the core's half extents along the axes
  double rounding = 0;
  const ConvexHull* hull = nullptr;

  bool is_curved() const { return kind <= ConvexKind::kCylinder; }
  bool tapers() const { return kind == ConvexKind::kCylinder && half.x != half.z; }
  double rim_radius(double side) const { return side < 0 ? half.x : half.z; }  // at that end of y
};

// Of a primitive's core: about how far its origin is under its surface.
double origin_depth(const Convex& piece);

// Whether a cylinder turns a cap to the direction, and not its side or a tip.
bool faces_with_cap(const Convex& cylinder, const Vec3& unit_direction);

inline bool is_triangle(const Convex& piece) { return piece.kind == ConvexKind::kTriangle; }

inline Convex moved(Convex piece, const Vec3& offset) {
  piece.origin += offset;
  return piece;
}

// Unit, and outward for a triangle of a solid.
inline Vec3 triangle_normal(const Convex& triangle) {
  const Mat3& corners = triangle.axes;
  return normalized_or(cross(corners.y - corners.x, corners.z - corners.x), kUnitY);
}

// The support function: the point of the core that is farthest along `direction`. Not for planes.
Vec3 core_support(const Convex& piece, const Vec3& direction);

// The same with the number of that corner, by which it can be found again once the piece has moved. A cylinder's points
// have no numbers.
struct Corner {
  Vec3 point;
  std::uint32_t number = 0;
};
Corner farthest_corner(const Convex& piece, const Vec3& direction);
Vec3 corner_point(const Convex& piece, std::uint32_t number);

// The gap between the two along the unit `normal`, which points from a to b. No greater than their distance.
inline double gap_along(const Convex& a, const Convex& b, const Vec3& normal) {
  return dot(core_support(b, -normal) - core_support(a, normal), normal) - a.rounding - b.rounding;
}

Aabb bounds_of(const Convex& piece);

struct Segment {
  Vec3 from, to;
};

// The straight line on the core's surface that lies most nearly across `direction` at its farthest point.
Segment support_edge(const Convex& piece, const Vec3& direction);

inline constexpr std::size_t kMaxFeaturePoints = 32;
using Polygon = InlineVector<Vec3, 2 * kMaxFeaturePoints + 8>;

// The part of a core that faces a direction: a point, a segment, or a face that winds counter-clockwise about `normal`.
struct Feature {
  Polygon points;
  Vec3 normal;

  bool is_face() const { return points.size() > 2; }
};

void find_feature(const Convex& piece, const Vec3& unit_direction, Feature& feature);

// The velocity at which a contact at `point` travels with a piece that has `spin` and whose origin has `velocity`.
// A curved surface rolls under its contact, which follows the spin of the other body instead.
Vec3 contact_travel(const Convex& piece, const Vec3& point, const Vec3& outward, const Vec3& velocity, const Vec3& spin,
                    const Vec3& other_spin);

}  // namespace kiln
