#include "core/collision/manifold.h"

#include <utility>

#include "core/collision/closest.h"
#include "core/math/wide.h"

namespace kiln {
namespace {

// A polygon that is being cut. Each cut can add a corner, and one more is written than is kept.
struct CutPolygon {
  CutPolygon() {}   // NOLINT(modernize-use-equals-default): the corners must stay uninitialised
  ~CutPolygon() {}  // NOLINT(modernize-use-equals-default)

  std::size_t size = 0;
  union {
    Wide3 corners[2 * kMaxFeaturePoints + 10];
  };
};

// Keeps the part of a convex polygon, a segment or a point that is behind the plane through `origin` (Sutherland and
// Hodgman 1974, "Reentrant Polygon Clipping"). Returns false, and leaves `out` alone, if that is all of it. Whether a
// corner is kept cannot be predicted, so that is no branch.
KILN_INLINE bool cut(const CutPolygon& in, const Wide3& origin, const Wide3& outward, CutPolygon& out) {
  constexpr std::size_t kMostKept = 2 * kMaxFeaturePoints + 8;
  double heights[kMostKept], highest = 0;
  for (std::size_t i = 0; i < in.size; ++i) {
    heights[i] = dot(in.corners[i] - origin, outward);
    highest = std::max(highest, heights[i]);
  }
  if (highest == 0) return false;
  std::size_t size = 0;
  for (std::size_t to = 0, from = in.size > 2 ? in.size - 1 : 0; to < in.size; from = to++) {
    const Wide3& start = in.corners[from];
    out.corners[size].lanes =
        (start + (in.corners[to] - start) * (heights[from] / (heights[from] - heights[to]))).lanes;
    size += heights[from] * heights[to] < 0 ? 1 : 0;
    out.corners[size].lanes = in.corners[to].lanes;
    size = std::min(kMostKept, size + (heights[to] <= 0 ? 1 : 0));
  }
  out.size = size;
  return true;
}

// The part of `points` that lies over the face, looking along `direction`.
KILN_HOT void find_part_over(const Feature& face, const Vec3& direction, const Polygon& points, Polygon& part) {
  CutPolygon first, second, *in = &first, *out = &second;
  for (const Vec3& point : points) first.corners[first.size++].lanes = wide(point).lanes;
  const Wide3 along = wide(direction);
  Wide3 from = wide(face.points[face.points.size() - 1]);
  for (const Vec3& corner : face.points) {
    const Wide3 to = wide(corner);
    if (cut(*in, from, cross(to - from, along), *out)) std::swap(in, out);
    from = to;
  }
  for (std::size_t i = 0; i < in->size; ++i) part.push_back(narrow(in->corners[i]));
}

bool lies_over(const Feature& face, const Vec3& direction, const Vec3& point) {
  Vec3 from = face.points[face.points.size() - 1];
  for (const Vec3& to : face.points) {
    if (dot(point - from, cross(to - from, direction)) > 0) return false;
    from = to;
  }
  return true;
}

bool is_narrower(const Polygon& polygon, double width) {
  double twice_area = 0, longest = 0;
  for (std::size_t i = 1; i < polygon.size(); ++i) {
    twice_area += length(cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]));
    longest = std::max(longest, length(polygon[i] - polygon[0]));
  }
  return twice_area <= 2 * width * longest;
}

// How far a cylinder's cap reaches over a parallel face. The points that sample its rim fall short by 2% of its radius.
double rim_overlap(const Convex& cylinder, const Convex& other, const Feature& face) {
  const auto across = [&](const Vec3& point) { return length(reject(point - cylinder.origin, face.normal)); };
  const double radius = cylinder.rim_radius(-dot(face.normal, cylinder.axes.y));
  if (other.kind == ConvexKind::kCylinder)
    return radius + other.rim_radius(dot(face.normal, other.axes.y)) - across(other.origin);
  double nearest = kInfinity;
  Vec3 from = face.points[face.points.size() - 1];
  for (const Vec3& to : face.points) {
    nearest = std::min(nearest, across(closest_on_segment({from, to}, cylinder.origin)));
    from = to;
  }
  return radius - nearest;
}

// Calls visit(point) for the corners of a hull, sampling one that has very many.
template <class Visit>
void for_corners_within(const Convex& piece, const Vec3& direction, double height, const Visit& visit) {
  const Vec3 local = transposed_times(piece.axes, direction);
  const double limit = height - dot(piece.origin, direction);
  const auto within = [&](const Vec3& vertex) { return dot(vertex, local) < limit; };
  const std::vector<Vec3>& vertices = piece.hull->vertices;
  const std::size_t stride = 1 + std::count_if(vertices.begin(), vertices.end(), within) / kMaxFeaturePoints;
  std::size_t seen = 0;
  for (const Vec3& vertex : vertices) {
    if (within(vertex) && seen++ % stride == 0) visit(piece.origin + piece.axes * vertex);
  }
}

// Writes points of the `incident` piece's core, measured against a flat surface of the other piece.
struct FaceContacts {
  Manifold& manifold;
  const Convex& incident;
  bool face_is_a;
  Vec3 direction;  // the contact normal, out of the face
  Vec3 face_point, face_normal;
  double reach;
  double stretch = 1 / dot(direction, face_normal);

  KILN_INLINE void add(const Vec3& point) const {
    const double height = dot(point - face_point, face_normal) * stretch;
    const double gap = height - incident.rounding;
    if (gap >= reach || manifold.points.full()) return;
    manifold.points.push_back(face_is_a ? ManifoldPoint{point - direction * height, direction, gap}
                                        : ManifoldPoint{point - direction * incident.rounding, -direction, gap});
  }

  // A finely faceted hull rocks from one face to the next within a step, so its other low corners count too.
  template <class Accepts>
  void add_other_corners(const Polygon& known, const Accepts& accepts) const {
    if (incident.kind != ConvexKind::kHull) return;
    for_corners_within(incident, face_normal, dot(face_point, face_normal) + reach, [&](const Vec3& corner) {
      if (std::find(known.begin(), known.end(), corner) == known.end() && accepts(corner)) add(corner);
    });
  }
};

bool nearly_parallel(const Segment& a, const Segment& b) {
  const Vec3 u = a.to - a.from, v = b.to - b.from;
  return length_squared(cross(u, v)) < 0.01 * length_squared(u) * length_squared(v);
}

// The line that a piece's surface is at a constant distance from, near its support edge.
struct Rod {
  Segment line;
  double radius = 0;
};

Rod rod_of(const Convex& piece, const Vec3& direction) {
  if (!piece.is_curved() || piece.tapers()) return {support_edge(piece, direction), 0};
  const Vec3 half = piece.axes.y * piece.half.y;
  return {{piece.origin - half, piece.origin + half}, piece.rounding + piece.half.x};
}

// Two rods side by side touch at the ends of the length that they share, each with a normal of its own.
void touch_rods(const Rod& a, const Rod& b, const Vec3& normal, double reach, Manifold& manifold) {
  // Measured along the thicker rod, whose surface would otherwise be followed past its end.
  const Segment &thin = a.radius <= b.radius ? a.line : b.line, &thick = a.radius <= b.radius ? b.line : a.line;
  const Vec3 along = thin.to - thin.from, axis = thick.to - thick.from;
  const double whole = dot(along, axis), s = dot(thick.from - thin.from, axis) / whole,
               t = dot(thick.to - thin.from, axis) / whole;
  const double low = std::max(0.0, std::min(s, t)), high = std::min(1.0, std::max(s, t));
  if (!(low < high)) return;
  for (const double fraction : {low, high}) {
    Vec3 on_a = thin.from + along * fraction, on_b = closest_on_segment(thick, on_a);
    if (&thin == &b.line) std::swap(on_a, on_b);
    const Vec3 own = a.radius + b.radius > 0 ? normalized_or(on_b - on_a, normal) : normal;
    const double gap = dot(on_b - on_a, own) - a.radius - b.radius;
    if (gap < reach && dot(own, normal) > 0.7) manifold.points.push_back({on_a + own * a.radius, own, gap});
  }
}

}  // namespace

void clip_features(const Convex& a, const Convex& b, const Vec3& normal, double reach, double sliver_width,
                   Manifold& manifold) {
  manifold.points.clear();
  manifold.is_sliver = false;
  Feature on_a, on_b;
  find_feature(a, normal, on_a);
  find_feature(b, -normal, on_b);
  const double facing_a = on_a.is_face() ? dot(on_a.normal, normal) : 0;
  const double facing_b = on_b.is_face() ? -dot(on_b.normal, normal) : 0;
  constexpr double kFlat = 1 - 1e-10;
  const bool both_flat = facing_a > kFlat && facing_b > kFlat;
  // Of two faces that lie flat, a hull's is the one that can rock over.
  const bool face_is_a = both_flat ? a.kind != ConvexKind::kHull : facing_a >= facing_b;
  const bool flat = std::max(facing_a, facing_b) > kFlat, curved = a.is_curved() || b.is_curved();
  manifold.owner = curved && !flat ? NormalOwner::kNeither : face_is_a ? NormalOwner::kA : NormalOwner::kB;
  if (on_a.points.size() == 1 || on_b.points.size() == 1) return;

  const Feature& face = face_is_a ? on_a : on_b;
  const Feature& other = face_is_a ? on_b : on_a;
  if (!flat && !other.is_face()) {
    const Rod rod_a = rod_of(a, normal), rod_b = rod_of(b, -normal);
    const bool on_cap = face.is_face() && (face_is_a ? a : b).is_curved();
    if (!on_cap && nearly_parallel(rod_a.line, rod_b.line)) return touch_rods(rod_a, rod_b, normal, reach, manifold);
    if (!face.is_face()) return;
  }

  const FaceContacts contacts{manifold,       face_is_a ? b : a, face_is_a, face_is_a ? normal : -normal,
                              face.points[0], face.normal,       reach};
  Polygon shared;
  find_part_over(face, contacts.direction, other.points, shared);
  if (other.is_face() && dot(face.normal, other.normal) < -1 + 1e-8 && is_narrower(shared, sliver_width)) {
    manifold.is_sliver = (a.is_curved()   ? rim_overlap(a, b, on_b)
                          : b.is_curved() ? rim_overlap(b, a, on_a)
                                          : -kInfinity) <= 2 * sliver_width;
    if (manifold.is_sliver) return;
  }
  for (const Vec3& point : shared) contacts.add(point);
  contacts.add_other_corners(other.points,
                             [&](const Vec3& corner) { return lies_over(face, contacts.direction, corner); });
}

void touch_plane(const Convex& a, const Convex& b, double reach, Manifold& manifold) {
  const bool plane_is_a = a.kind == ConvexKind::kPlane;
  const Convex &plane = plane_is_a ? a : b, &piece = plane_is_a ? b : a;
  manifold.points.clear();
  manifold.owner = plane_is_a ? NormalOwner::kA : NormalOwner::kB;
  const Vec3& up = plane.axes.y;
  const FaceContacts contacts{manifold, piece, plane_is_a, up, plane.origin, up, reach};
  Feature lowest;
  find_feature(piece, -up, lowest);
  if (piece.kind == ConvexKind::kHull && lowest.points.size() == kMaxFeaturePoints) {
    lowest.points.push_back(core_support(piece, -up));  // a sampled face may have missed it
  }
  for (const Vec3& point : lowest.points) contacts.add(point);
  contacts.add_other_corners(lowest.points, [](const Vec3& /*corner*/) { return true; });
}

}  // namespace kiln
