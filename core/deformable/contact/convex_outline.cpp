#include "core/deformable/contact/convex_outline.h"

namespace kiln {
namespace {

// A polygon at the top, and one at the bottom that is `taper` times as wide.
Outline prism_of(const std::vector<Vec3>& top, double taper = 1) {
  Outline outline;
  const auto count = static_cast<std::uint32_t>(2 * top.size());
  for (std::uint32_t at = 0; at < count; at += 2) {
    const Vec3& corner = top[at / 2];
    outline.corners.insert(outline.corners.end(), {corner, times(corner, {taper, -1, taper})});
    outline.edges.insert(outline.edges.end(), {{at, at + 1}, {at, (at + 2) % count}});
    if (taper > 0) outline.edges.push_back({at + 1, (at + 3) % count});
  }
  return outline;
}

Outline own_outline(const Convex& piece) {
  const auto [x, y, z] = piece.half;
  switch (piece.kind) {
    case ConvexKind::kCapsule: return {{{0, y, 0}, {0, -y, 0}}, {{0, 1}}};
    case ConvexKind::kBox: return prism_of({{x, y, z}, {-x, y, z}, {-x, y, -z}, {x, y, -z}});
    case ConvexKind::kCylinder: {
      constexpr int kSides = 48;  // as in TessellationDetail, so that it matches what is drawn
      std::vector<Vec3> rim(kSides);
      const double widest = std::max(x, z), height = z < x ? -y : y;
      for (int side = 0; side < kSides; ++side)
        rim[side] = {widest * math::cos_pi(2.0 * side / kSides), height, widest * math::sin_pi(2.0 * side / kSides)};
      return prism_of(rim, std::min(x, z) / widest);
    }
    case ConvexKind::kHull: {
      Outline outline{piece.hull->vertices};
      for (std::uint32_t from = 0; from < outline.corners.size(); ++from) {
        for (const std::uint32_t to : piece.hull->vertex_neighbours[from]) {
          if (from < to) outline.edges.emplace_back(from, to);
        }
      }
      return outline;
    }
    default: return {{Vec3{}}};
  }
}

}  // namespace

Outline outline_of(const Convex& piece) {
  Outline outline = own_outline(piece);
  for (Vec3& corner : outline.corners) corner = piece.origin + piece.axes * corner;
  return outline;
}

}  // namespace kiln
