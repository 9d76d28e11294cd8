#include "core/collision/convex.h"

#include <array>
#include <bit>
#include <cstring>

#include "core/base/cpu_clones.h"

namespace kiln {
namespace {

// A face whose normal has a lesser cosine with a direction is edge-on to it. It is chosen: about 6 degrees.
constexpr double kLeastFacing = 0.1;

double signed_as(double size, double sign) { return sign < 0 ? -size : size; }

// Up to this many vertices, a scan is chosen over hill climbing. It is a power of two, as it serves as a mask.
constexpr std::uint64_t kMostScanned = 32;

// Takes four vertices at a time, and keeps each one's number in the last bits of its height, so that nothing branches.
KILN_HOT std::uint32_t scan_vertices(std::span<const Vec3> vertices, const Vec3& direction) {
  using Four = double __attribute__((vector_size(32)));
  using FourWords = std::uint64_t __attribute__((vector_size(32)));
  const auto [x, y, z] = direction;
  const Four first_weights{x, y, z, x}, second_weights{y, z, x, y}, third_weights{z, x, y, z};
  Four best{-kInfinity, -kInfinity, -kInfinity, -kInfinity};
  const std::uint64_t last = vertices.size() - 4;
  for (std::uint64_t next = 0; next < vertices.size(); next += 4) {
    const std::uint64_t first = std::min(next, last);
    Four p, q, r;
    std::memcpy(&p, &vertices[first].x, sizeof p);
    std::memcpy(&q, &vertices[first + 1].y, sizeof q);
    std::memcpy(&r, &vertices[first + 2].z, sizeof r);
    p *= first_weights;
    q *= second_weights;
    r *= third_weights;
    const Four xy = __builtin_shufflevector(p, q, 0, 1, 6, 7), zx = __builtin_shufflevector(p, r, 2, 3, 4, 5);
    const Four yz = __builtin_shufflevector(q, r, 0, 1, 6, 7);
    const Four heights = __builtin_shufflevector(xy, zx, 0, 5, 2, 7) + __builtin_shufflevector(xy, yz, 1, 4, 3, 6) +
                         __builtin_shufflevector(zx, yz, 0, 5, 2, 7);
    const FourWords numbers = FourWords{0, 1, 2, 3} + first;
    const Four marked = reinterpret_cast<Four>((reinterpret_cast<FourWords>(heights) & ~(kMostScanned - 1)) | numbers);
    best = marked > best ? marked : best;
  }
  return std::bit_cast<std::uint64_t>(std::max({best[0], best[1], best[2], best[3]})) & (kMostScanned - 1);
}

// A large hull is sampled for a start, and then climbed.
std::uint32_t climb_vertices(const ConvexHull& hull, const Vec3& direction) {
  const std::size_t count = hull.vertices.size();
  std::uint32_t best = 0;
  double height = -kInfinity;
  const auto offer = [&](std::uint32_t vertex) {
    const double h = dot(hull.vertices[vertex], direction);
    best = h > height ? vertex : best;
    height = h > height ? h : height;
  };
  for (std::uint32_t vertex = 0; vertex < count; vertex += count / 12) offer(vertex);
  for (std::uint32_t from = count; from != best;) {
    from = best;
    for (const std::uint32_t neighbour : hull.vertex_neighbours[from]) offer(neighbour);
  }
  return best;
}

std::uint32_t farthest_vertex(const ConvexHull& hull, const Vec3& direction) {
  return hull.vertices.size() <= kMostScanned ? scan_vertices(hull.vertices, direction)
                                              : climb_vertices(hull, direction);
}

int leading_corner(const Convex& triangle, const Vec3& direction) {
  return largest_axis(transposed_times(triangle.axes, direction));
}

// From a cylinder's axis to the rim at one `side`, toward `direction`; zero if that is along the axis.
Vec3 toward_rim(const Convex& cylinder, const Vec3& direction, double side) {
  const double x = dot(direction, cylinder.axes.x), z = dot(direction, cylinder.axes.z), across = x * x + z * z;
  if (across <= 1e-28 * length_squared(direction)) return {};
  return (cylinder.axes.x * x + cylinder.axes.z * z) * (cylinder.rim_radius(side) / std::sqrt(across));
}

Vec3 rim_point(const Convex& cylinder, const Vec3& direction, double side) {
  return cylinder.origin + cylinder.axes.y * signed_as(cylinder.half.y, side) + toward_rim(cylinder, direction, side);
}

// Its sign tells which rim reaches farther.
double leading_side(const Convex& cylinder, const Vec3& direction) {
  const double along = dot(cylinder.axes.y, direction);
  if (!cylinder.tapers()) return along;
  return 2 * cylinder.half.y * along + (cylinder.half.z - cylinder.half.x) * length(reject(direction, cylinder.axes.y));
}

void box_face(const Convex& box, const Vec3& direction, Feature& face) {
  const Vec3 local = transposed_times(box.axes, direction);
  const int k = largest_axis(abs(local)), i = (k + 1) % 3, j = (k + 2) % 3;
  face.normal = box.axes.column(k) * signed_as(1, local[k]);
  const Vec3 middle = box.origin + face.normal * box.half[k];
  const Vec3 u = box.axes.column(i) * box.half[i], v = box.axes.column(j) * signed_as(box.half[j], local[k]);
  for (const Vec3& corner : {middle + u + v, middle - u + v, middle - u - v, middle + u - v}) {
    face.points.push_back(corner);
  }
}

// Points on the rim. They are fixed to the cylinder, so that a standing one keeps its contacts, except that the one
// nearest to `direction` moves to the exact extreme, so that a tilted one rolls on a true circle.
void cylinder_cap(const Convex& cylinder, const Vec3& direction, Feature& face) {
  constexpr int kRimPoints = 16;
  constexpr std::array<double, 4> kQuarter{1, 0.92387953251128674, 0.70710678118654757, 0.38268343236508978};
  const auto cosine = [&](int k) {
    const int folded = k % 16 <= 8 ? k % 16 : 16 - k % 16;
    return folded == 4 ? 0 : folded < 4 ? kQuarter[folded] : -kQuarter[8 - folded];
  };
  const double side = signed_as(1, dot(direction, cylinder.axes.y));
  face.normal = cylinder.axes.y * side;
  const Vec3 middle = cylinder.origin + face.normal * cylinder.half.y, extreme = toward_rim(cylinder, direction, side);
  const double radius = cylinder.rim_radius(side);
  int nearest = 0;
  double nearness = 0;
  for (int k = 0; k < kRimPoints; ++k) {
    const Vec3 spoke = (cylinder.axes.z * cosine(k) + cylinder.axes.x * (side * cosine(k + 12))) * radius;
    face.points.push_back(middle + spoke);
    if (dot(spoke, extreme) > nearness) {
      nearness = dot(spoke, extreme);
      nearest = k;
    }
  }
  if (length_squared(reject(direction, face.normal)) > 1e-16) face.points[nearest] = middle + extreme;
}

bool hull_face(const Convex& piece, const Vec3& direction, Feature& face) {
  const ConvexHull& hull = *piece.hull;
  const Vec3 local = transposed_times(piece.axes, direction);
  std::uint32_t best = 0;
  double facing = -kInfinity;
  for (const std::uint32_t f : hull.vertex_faces[farthest_vertex(hull, local)]) {
    if (dot(hull.face_normals[f], local) > facing) {
      facing = dot(hull.face_normals[f], local);
      best = f;
    }
  }
  if (facing < kLeastFacing) return false;
  face.normal = piece.axes * hull.face_normals[best];
  // A face of very many corners is nearly round, and an even sample of them serves.
  const auto corners = hull.face_vertices[best];
  const std::size_t count = std::min(corners.size(), kMaxFeaturePoints);
  for (std::size_t k = 0; k < count; ++k) {
    face.points.push_back(piece.origin + piece.axes * hull.vertices[corners[k * corners.size() / count]]);
  }
  return true;
}

bool triangle_face(const Convex& triangle, const Vec3& direction, Feature& face) {
  const Vec3 normal = triangle_normal(triangle);
  const double facing = dot(normal, direction);
  if (std::abs(facing) < kLeastFacing) return false;
  face.normal = normal * signed_as(1, facing);
  for (int k = 0; k < 3; ++k) face.points.push_back(triangle.origin + triangle.axes.column(facing > 0 ? k : 2 - k));
  return true;
}

// How steeply an edge from the farthest point falls away from `direction`; 0 if it lies across it.
double fall_of(const Vec3& edge, const Vec3& direction) { return square(dot(edge, direction)) / length_squared(edge); }

Segment hull_edge(const Convex& piece, const Vec3& direction) {
  const ConvexHull& hull = *piece.hull;
  const Vec3 local = transposed_times(piece.axes, direction);
  const std::uint32_t top = farthest_vertex(hull, local);
  std::uint32_t best = top;
  double least = kInfinity;
  for (const std::uint32_t neighbour : hull.vertex_neighbours[top]) {
    const double fall = fall_of(hull.vertices[neighbour] - hull.vertices[top], local);
    if (fall < least) {
      least = fall;
      best = neighbour;
    }
  }
  return {piece.origin + piece.axes * hull.vertices[top], piece.origin + piece.axes * hull.vertices[best]};
}

}  // namespace

double origin_depth(const Convex& piece) {
  if (!piece.tapers()) return min_component(piece.half);
  const auto [bottom, half_height, top] = piece.half;
  return std::min(half_height, (bottom + top) * half_height / length({2 * half_height, bottom - top, 0}));
}

bool faces_with_cap(const Convex& cylinder, const Vec3& unit_direction) {
  const double along = dot(unit_direction, cylinder.axes.y);
  if (!cylinder.tapers()) return square(along) > 0.5;
  const Vec3 side = normalized(Vec3{2 * cylinder.half.y, cylinder.half.x - cylinder.half.z, 0});
  const double across = length(reject(unit_direction, cylinder.axes.y));
  return cylinder.rim_radius(along) > 0 && std::abs(along) > side.x * across + side.y * along;
}

Vec3 core_support(const Convex& piece, const Vec3& direction) {
  const auto along = [&](int k) {
    return piece.axes.column(k) * signed_as(piece.half[k], dot(piece.axes.column(k), direction));
  };
  switch (piece.kind) {
    case ConvexKind::kCapsule: return piece.origin + along(1);
    case ConvexKind::kCylinder: return rim_point(piece, direction, leading_side(piece, direction));
    case ConvexKind::kBox: return piece.origin + along(0) + along(1) + along(2);
    case ConvexKind::kHull:
      return piece.origin +
             piece.axes * piece.hull->vertices[farthest_vertex(*piece.hull, transposed_times(piece.axes, direction))];
    case ConvexKind::kTriangle: return piece.origin + piece.axes.column(leading_corner(piece, direction));
    default: return piece.origin;
  }
}

Corner farthest_corner(const Convex& piece, const Vec3& direction) {
  if (piece.kind == ConvexKind::kCylinder) return {core_support(piece, direction)};
  const Vec3 local = transposed_times(piece.axes, direction);
  const std::uint32_t number = piece.kind == ConvexKind::kHull ? farthest_vertex(*piece.hull, local)
                               : piece.kind == ConvexKind::kTriangle
                                   ? largest_axis(local)
                                   : (local.x < 0 ? 1 : 0) | (local.y < 0 ? 2 : 0) | (local.z < 0 ? 4 : 0);
  return {corner_point(piece, number), number};
}

// A sphere's core and a capsule's are boxes that lack some extents.
Vec3 corner_point(const Convex& piece, std::uint32_t number) {
  if (piece.kind == ConvexKind::kHull) return piece.origin + piece.axes * piece.hull->vertices[number];
  if (piece.kind == ConvexKind::kTriangle) return piece.origin + piece.axes.column(static_cast<int>(number));
  constexpr double kSigns[] = {1, -1};
  return piece.origin +
         piece.axes * times(piece.half, {kSigns[number & 1], kSigns[number >> 1 & 1], kSigns[number >> 2 & 1]});
}

Aabb bounds_of(const Convex& piece) {
  Aabb box;
  for (int k = 0; k < 3; ++k) {
    box.low[k] = core_support(piece, -kIdentity.column(k))[k];
    box.high[k] = core_support(piece, kIdentity.column(k))[k];
  }
  return grown(box, piece.rounding);
}

Segment support_edge(const Convex& piece, const Vec3& direction) {
  switch (piece.kind) {
    case ConvexKind::kCapsule:
    case ConvexKind::kCylinder: {
      if (piece.tapers()) return {rim_point(piece, direction, -1), rim_point(piece, direction, 1)};
      const Vec3 middle = piece.origin + toward_rim(piece, direction, -1), half = piece.axes.y * piece.half.y;
      return {middle - half, middle + half};
    }
    case ConvexKind::kBox: {
      const Vec3 local = transposed_times(piece.axes, direction), top = core_support(piece, direction);
      const int k = largest_axis(-abs(local));
      return {top, top - piece.axes.column(k) * signed_as(2 * piece.half[k], local[k])};
    }
    case ConvexKind::kHull: return hull_edge(piece, direction);
    case ConvexKind::kTriangle: {
      const int k = leading_corner(piece, direction);
      const Vec3 &top = piece.axes.column(k), &p = piece.axes.column((k + 1) % 3), &q = piece.axes.column((k + 2) % 3);
      return {piece.origin + top, piece.origin + (fall_of(p - top, direction) <= fall_of(q - top, direction) ? p : q)};
    }
    default: return {piece.origin, piece.origin};
  }
}

void find_feature(const Convex& piece, const Vec3& unit_direction, Feature& feature) {
  feature.points.clear();
  switch (piece.kind) {
    case ConvexKind::kSphere: return feature.points.push_back(piece.origin);
    case ConvexKind::kBox: return box_face(piece, unit_direction, feature);
    case ConvexKind::kCylinder:
      if (faces_with_cap(piece, unit_direction)) return cylinder_cap(piece, unit_direction, feature);
      break;
    case ConvexKind::kHull:
      if (hull_face(piece, unit_direction, feature)) return;
      break;
    case ConvexKind::kTriangle:
      if (triangle_face(piece, unit_direction, feature)) return;
      break;
    default: break;
  }
  const Segment edge = support_edge(piece, unit_direction);
  feature.points.push_back(edge.from);
  feature.points.push_back(edge.to);
}

Vec3 contact_travel(const Convex& piece, const Vec3& point, const Vec3& outward, const Vec3& velocity, const Vec3& spin,
                    const Vec3& other_spin) {
  const Vec3 to_core = point - outward * piece.rounding - piece.origin;
  Vec3 travel = velocity + cross(spin, to_core) + cross(other_spin, outward * piece.rounding);
  if (piece.kind == ConvexKind::kCylinder)
    travel += cross(piece.axes.y * dot(other_spin - spin, piece.axes.y), to_core);
  return travel;
}

}  // namespace kiln
