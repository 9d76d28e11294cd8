#include "core/build/fracture/exact_hulls.h"

#include <optional>

#include "core/base/error.h"
#include "core/mesh/piece.h"

namespace kiln {
namespace {

constexpr std::size_t kMostHulls = 4;        // beyond this, triangles collide as cheaply
constexpr std::size_t kMostTriangles = 400;  // of a solid that is worth splitting; chosen to bound the time
constexpr double kFlatness = 1e-6;           // of the size: a dent that a single-precision file could have made
constexpr double kRounding = 1e-11;          // of a volume

struct Dent {
  CuttingPlane plane;
  double depth = 0;
};

// The face whose plane the piece reaches farthest above. Slivers are passed over, as their planes are unsure.
Dent deepest_dent(const Piece& piece, double size) {
  Dent deepest;
  for (const Piece::Face& face : piece.faces) {
    const Vec3& origin = piece.vertices[piece.edges[face.begin].from];
    Vec3 twice_area;
    for (const auto [from, to] : piece.edges_of(face)) {
      twice_area += cross(piece.vertices[from] - origin, piece.vertices[to] - origin);
    }
    if (length(twice_area) < kFlatness * square(size)) continue;
    const CuttingPlane plane{face.normal, dot(face.normal, origin)};
    for (const Vec3& vertex : piece.vertices) {
      if (plane.height_of(vertex) > deepest.depth) deepest = {plane, plane.height_of(vertex)};
    }
  }
  return deepest;
}

// Splits along the planes of faces until nothing is concave.
std::vector<Piece> convex_pieces(const TriangleMesh& solid) {
  const double size = length(bounds_of(solid.vertices).size());
  std::vector<Piece> convex, open{make_piece(solid)};
  while (!open.empty()) {
    if (convex.size() + open.size() > kMostHulls) return {};
    Piece piece = std::move(open.back());
    open.pop_back();
    const Dent dent = deepest_dent(piece, size);
    if (dent.depth <= kFlatness * size) {
      convex.push_back(std::move(piece));
      continue;
    }
    const std::size_t before = open.size();
    for (const CuttingPlane& plane : {dent.plane, dent.plane.reversed()}) {
      std::ranges::move(separate(part_below(piece, plane, kFlatness * size)), std::back_inserter(open));
    }
    if (open.size() < before + 2) return {};
  }
  return convex;
}

// By volume where that is clear. A small but deep dent takes no more than a face that was rounded out of its plane.
bool fills(const TriangleMesh& solid, double volume, const ConvexHull& hull) {
  const double excess = enclosed_mass_properties(triangulate(hull)).volume / volume - 1;
  if (excess <= kRounding || excess > 10 * kFlatness) return excess <= kRounding;
  const double size = length(bounds_of(solid.vertices).size());
  return deepest_dent(make_piece(solid), size).depth <= kFlatness * size;
}

// The hull of a solid, unless that is flat or more than the solid.
std::optional<Part> filled_hull(const TriangleMesh& solid, bool is_convex) {
  const MassProperties mass = enclosed_mass_properties(solid);
  try {
    auto hull = std::make_shared<ConvexHull>(build_convex_hull(solid.vertices));
    if (!is_convex && !fills(solid, mass.volume, *hull)) return std::nullopt;
    return Part{Hull{std::move(hull), std::make_shared<MassProperties>(mass)}};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Shape exact_hulls(const TriangleMesh& solid, bool is_convex) {
  if (const std::optional<Part> whole = filled_hull(solid, is_convex)) return {{*whole}};
  if (solid.triangles.size() > kMostTriangles) return {};
  Shape shape;
  for (const Piece& piece : convex_pieces(solid)) {
    const std::optional<Part> part = filled_hull(signed_triangles(piece), false);
    if (!part) return {};
    shape.parts.push_back(*part);
  }
  const double volume = enclosed_mass_properties(solid).volume;
  return std::abs(summed_mass_properties(shape).volume - volume) <= kRounding * volume ? shape : Shape{};
}

}  // namespace kiln
