#include "core/build/fracture/voronoi.h"

#include "core/base/parallel.h"
#include "core/geometry/bvh.h"

namespace kiln {
namespace {

// `for_normals` is the inverse transpose of `map`.
Piece mapped(Piece piece, const Mat3& map, const Mat3& for_normals) {
  for (Vec3& vertex : piece.vertices) vertex = map * vertex;
  for (Piece::Face& face : piece.faces) face.normal = normalized(for_normals * face.normal);
  return piece;
}

// Only a seed that is nearer than the cell's own to one of its corners can cut it.
bool may_cut(const Aabb& other_seeds, const Piece& cell, const Vec3& seed) {
  return std::ranges::any_of(cell.vertices, [&](const Vec3& corner) {
    return distance_squared(other_seeds, corner) < length_squared(corner - seed);
  });
}

double radius_of(const Piece& cell, const Vec3& seed) {
  double farthest = 0;
  for (const Vec3& corner : cell.vertices) farthest = std::max(farthest, length_squared(corner - seed));
  return std::sqrt(farthest);
}

// Takes the other seeds in ever wider shells, nearest first, so that the cell shrinks early and most are never seen.
Piece carve(Piece cell, const Vec3& seed, std::span<const Vec3> seeds, const Bvh& tree, double first_reach) {
  std::vector<std::pair<double, std::uint32_t>> shell;
  for (double done = 0, reach = first_reach; done < 2 * radius_of(cell, seed); done = reach, reach *= 2) {
    shell.clear();
    tree.query(
        [&](const Aabb& box) { return distance_squared(box, seed) <= square(reach) && may_cut(box, cell, seed); },
        [&](std::uint32_t other) {
          const double apart = length_squared(seeds[other] - seed);
          if (apart > square(done)) shell.emplace_back(apart, other);
        });
    std::ranges::sort(shell);
    for (const auto& [apart, other] : shell) {
      const Vec3 normal = normalized(seeds[other] - seed);
      trim(cell, {normal, dot(normal, (seed + seeds[other]) * 0.5)});
    }
  }
  return cell;
}

}  // namespace

Piece block_of(const Aabb& box) {
  Piece block;
  for (int corner = 0; corner < 8; ++corner) {  // a bit for each axis
    block.vertices.push_back({corner & 1 ? box.high.x : box.low.x, corner & 2 ? box.high.y : box.low.y,
                              corner & 4 ? box.high.z : box.low.z});
  }
  const auto add_face = [&](const Vec3& normal, const std::array<std::uint32_t, 4>& corners) {
    const auto first = static_cast<std::uint32_t>(block.edges.size());
    for (int i = 0; i < 4; ++i) block.edges.push_back({corners[i], corners[(i + 1) % 4]});
    block.faces.push_back({normal, first, first + 4});
  };
  for (int axis = 0; axis < 3; ++axis) {
    const std::uint32_t n = 1U << axis, u = 1U << (axis + 1) % 3, v = 1U << (axis + 2) % 3;
    add_face(kIdentity.column(axis), {n, n | u, n | u | v, n | v});
    add_face(-kIdentity.column(axis), {0, v, u | v, u});
  }
  return block;
}

void trim(Piece& piece, const CuttingPlane& plane) {
  const auto is_above = [&](const Vec3& vertex) { return plane.height_of(vertex) > 0; };
  if (std::ranges::any_of(piece.vertices, is_above)) piece = part_below(piece, plane, 0);
}

ConvexCell cell_of(const Piece& block) {
  ConvexCell cell{.bounds = bounds_of(block.vertices)};
  for (const Piece::Face& face : block.faces) {
    if (face.is_cut)
      cell.walls.push_back({face.normal, dot(face.normal, block.vertices[block.edges[face.begin].from])});
  }
  return cell;
}

std::vector<ConvexCell> voronoi_cells(std::span<const Vec3> seeds, const Aabb& bounds,
                                      const std::optional<WoodGrain>& grain) {
  std::vector<Vec3> squeezed;
  std::vector<Aabb> points;
  for (const Vec3& seed : seeds) {
    squeezed.push_back(grain ? grain->squeeze() * seed : seed);
    points.push_back({squeezed.back(), squeezed.back()});
  }
  Bvh tree;
  tree.build(points);
  const Piece block = grain ? mapped(block_of(bounds), grain->squeeze(), grain->stretch()) : block_of(bounds);
  const double first_reach = length(bounds.size()) / static_cast<double>(seeds.size());
  std::vector<ConvexCell> cells(seeds.size());
  parallel_for(seeds.size(), 16, [&](std::size_t i) {
    const Piece cell = carve(block, squeezed[i], squeezed, tree, first_reach);
    cells[i] = cell_of(grain ? mapped(cell, grain->stretch(), grain->squeeze()) : cell);
  });
  return cells;
}

}  // namespace kiln
