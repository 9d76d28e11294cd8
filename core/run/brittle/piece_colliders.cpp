#include "core/run/brittle/piece_colliders.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/build/fracture/voronoi.h"
#include "core/collision/separation.h"
#include "core/geometry/bvh.h"
#include "core/mesh/decomposition.h"

namespace kiln {
namespace {

// In the frame of the whole.
struct PieceHull {
  std::uint32_t piece = 0;
  ConvexHull hull;
  double volume = 0;
  Vec3 middle;  // of the part of the piece that it stands for
};

std::vector<PieceHull> hulls_of(const CrackedPiece& piece, std::uint32_t index, double spacing) {
  // A hull may bridge what the lattice could hardly tell from flat.
  constexpr double kTolerance = 0.02;
  constexpr std::size_t kMostPieceHulls = 16;
  const TriangleMesh& mesh = *std::get<Mesh>(piece.display.parts[0].primitive).mesh;
  const double tolerance = std::max(kTolerance, 1.5 * spacing / length(bounds_of(mesh.vertices).size()));
  std::vector<PieceHull> hulls;
  for (const Part& part : decompose(mesh, {tolerance, kMostPieceHulls}).shape.parts) {
    PieceHull& own = hulls.emplace_back(PieceHull{index, *std::get<Hull>(part.primitive).hull});
    for (Vec3& vertex : own.hull.vertices) vertex += piece.mass.centre;
    const MassProperties mass = enclosed_mass_properties(triangulate(own.hull));
    const std::shared_ptr<const MassProperties>& part_mass = std::get<Hull>(part.primitive).mass;
    own.volume = mass.volume;
    own.middle = part_mass ? part_mass->centre + piece.mass.centre : mass.centre;
  }
  return hulls;
}

// Leaves it as it is if too little would be left to stand for its piece.
void cut_back(PieceHull& own, const CuttingPlane& plane) {
  constexpr double kLeastLeft = 1e-4;
  Piece piece = make_piece(triangulate(own.hull));
  trim(piece, plane);
  if (piece.faces.empty() || enclosed_mass_properties(signed_triangles(piece)).volume < kLeastLeft * own.volume) return;
  try {
    own.hull = build_convex_hull(piece.vertices);
  } catch (const InputError&) {
    // What is left is flat.
  }
}

// The larger gives way more, since the same depth is less of it. Each keeps its middle, even if that lay in the other.
void part_hulls(PieceHull& a, PieceHull& b, double size) {
  const Convex first{.kind = ConvexKind::kHull, .hull = &a.hull}, second{.kind = ConvexKind::kHull, .hull = &b.hull};
  const Vec3 between = b.middle - a.middle, direction = normalized_or(between, kUnitY);
  const Separation apart = exact_separation(first, second, direction, size);
  if (apart.gap >= 0) return;
  constexpr double kLeastAgreement = 0.2;
  const Vec3 normal = dot(apart.normal, direction) > kLeastAgreement ? apart.normal : direction;
  const double reach = dot(core_support(first, normal), normal), distance = dot(between, normal);
  const double wanted = reach + gap_along(first, second, normal) * a.volume / (a.volume + b.volume);
  const double kept = std::min(size / 2, distance / 2);
  const CuttingPlane plane{normal,
                           std::min(std::max(wanted, dot(a.middle, normal) + kept), dot(b.middle, normal) - kept)};
  cut_back(a, plane);
  cut_back(b, plane.reversed());
}

void clear_hull_of(const Convex& obstacle, PieceHull& own, double size) {
  const Convex hull{.kind = ConvexKind::kHull, .hull = &own.hull};
  const Vec3 normal =
      obstacle.kind == ConvexKind::kPlane ? obstacle.axes.y : exact_separation(obstacle, hull, kUnitY, size).normal;
  const Vec3 top = obstacle.kind == ConvexKind::kPlane ? obstacle.origin : core_support(obstacle, normal);
  const double height = dot(top, normal) + obstacle.rounding;
  if (dot(core_support(hull, -normal), normal) < height) cut_back(own, {-normal, -height});
}

}  // namespace

std::vector<Shape> piece_colliders(std::span<const CrackedPiece> pieces, double spacing,
                                   std::span<const Convex> obstacles) {
  std::vector<std::vector<PieceHull>> by_piece(pieces.size());
  parallel_for(pieces.size(), 1, [&](std::size_t i) { by_piece[i] = hulls_of(pieces[i], i, spacing); });
  std::vector<PieceHull> hulls;
  for (std::vector<PieceHull>& own : by_piece) std::ranges::move(own, std::back_inserter(hulls));

  std::vector<Aabb> boxes(hulls.size());
  std::ranges::transform(hulls, boxes.begin(), [](const PieceHull& own) { return bounds_of(own.hull.vertices); });
  Bvh tree;
  tree.build(boxes);
  for (std::uint32_t a = 0; a < hulls.size(); ++a) {
    tree.query([&](const Aabb& box) { return overlaps(box, boxes[a]); },
               [&](std::uint32_t b) {
                 if (b > a && hulls[a].piece != hulls[b].piece) part_hulls(hulls[a], hulls[b], spacing);
               });
  }

  for (const Convex& obstacle : obstacles) {
    const Aabb bounds = obstacle.kind == ConvexKind::kPlane ? tree.nodes()[0].box : bounds_of(obstacle);
    tree.query([&](const Aabb& box) { return overlaps(box, bounds); },
               [&](std::uint32_t hull) { clear_hull_of(obstacle, hulls[hull], spacing); });
  }

  std::vector<Shape> shapes(pieces.size());
  for (PieceHull& own : hulls) {
    for (Vec3& vertex : own.hull.vertices) vertex -= pieces[own.piece].mass.centre;
    shapes[own.piece].parts.push_back({Hull{std::make_shared<const ConvexHull>(std::move(own.hull))}});
  }
  return shapes;
}

}  // namespace kiln
