// Marching cubes finds where the grid is half full. The mesh is then smoothed where it is calm, and given its volume.
#include "core/liquid/surface/surface_mesh.h"

#include <numbers>

#include "core/geometry/convex_hull.h"
#include "core/liquid/surface/fill_grid.h"
#include "core/liquid/surface/marching_cubes.h"
#include "core/liquid/surface/smoothing.h"

namespace kiln::liquid {
namespace {

constexpr float kHalfFull = 0.5F;
constexpr int kSide = FillGrid::kBlock;

// A block has the vertices on the edges that run up from its nodes, and the triangles of the cubes that start there.
struct MeshPatch {
  std::vector<std::uint16_t> edges;  // by vertex, rising: 3 times the node's slot, plus the axis
  std::vector<Vec3> vertices;
  std::vector<std::pair<std::uint16_t, std::uint8_t>> cubes;  // a slot, and which corners are within
  std::size_t triangles = 0;
};

FillGrid::Node node_at(int slot, int corner) {
  return {slot % kSide + (corner & 1), slot / kSide % kSide + (corner >> 1 & 1),
          slot / (kSide * kSide) + (corner >> 2)};
}

MeshPatch patch_of(const FillGrid& grid, std::size_t block) {
  constexpr int kRow = kSide + 1;
  std::array<float, std::size_t{kRow} * kRow * kRow> values{};
  for (int k = 0; k < kRow * kRow * kRow; ++k)
    values[k] = grid.at(block, {k % kRow, k / kRow % kRow, k / (kRow * kRow)});
  MeshPatch patch;
  const auto is_within = [](float value) { return value > kHalfFull; };
  if (std::ranges::all_of(values, is_within) || std::ranges::none_of(values, is_within)) return patch;
  for (int slot = 0; slot < kSide * kSide * kSide; ++slot) {
    const FillGrid::Node lowest = node_at(slot, 0);
    const auto value_at = [&](int corner) {
      return values[lowest[0] + (corner & 1) +
                    (lowest[1] + (corner >> 1 & 1) + (lowest[2] + (corner >> 2)) * kRow) * kRow];
    };
    unsigned inside = 0;
    for (int corner = 0; corner < 8; ++corner) inside |= (is_within(value_at(corner)) ? 1U : 0U) << corner;
    if (inside == 0 || inside == 255) continue;
    patch.cubes.emplace_back(slot, inside);
    patch.triangles += cube_triangles(inside).size();
    for (int axis = 0; axis < 3; ++axis) {
      const double from = value_at(0), to = value_at(1 << axis);
      if ((inside & 1) == (inside >> (1 << axis) & 1)) continue;
      Vec3 vertex{static_cast<double>(lowest[0]), static_cast<double>(lowest[1]), static_cast<double>(lowest[2])};
      vertex[axis] += std::clamp((kHalfFull - from) / (to - from), 0.01, 0.99);  // no triangle is without area
      patch.edges.push_back(3 * slot + axis);
      patch.vertices.push_back(grid.origin_of(block) + vertex * grid.node_spacing());
    }
  }
  return patch;
}

TriangleMesh half_full_surface(const FillGrid& grid) {
  std::vector<MeshPatch> patches(grid.size());
  parallel_for(grid.size(), FillGrid::kBlocksInATask,
               [&](std::size_t block) { patches[block] = patch_of(grid, block); });
  TriangleMesh mesh;
  std::vector<std::size_t> first_vertices, first_triangles{0};
  for (const MeshPatch& patch : patches) {
    first_vertices.push_back(mesh.vertices.size());
    first_triangles.push_back(first_triangles.back() + patch.triangles);
    mesh.vertices.insert(mesh.vertices.end(), patch.vertices.begin(), patch.vertices.end());
  }
  mesh.triangles.resize(first_triangles.back());
  parallel_for(grid.size(), FillGrid::kBlocksInATask, [&](std::size_t block) {
    const auto vertex_on = [&](int slot, const CubeEdge& edge) {
      const FillGrid::Node node = node_at(slot, edge.corner);
      const std::uint32_t owner = grid.cube_of(block)[FillGrid::corner_of(node)];
      const std::vector<std::uint16_t>& edges = patches[owner].edges;
      return first_vertices[owner] +
             (std::ranges::lower_bound(edges, 3 * FillGrid::slot_of(node) + edge.axis) - edges.begin());
    };
    std::size_t next = first_triangles[block];
    for (const auto& [slot, inside] : patches[block].cubes) {
      for (const std::array<CubeEdge, 3>& edges : cube_triangles(inside)) {
        for (int k = 0; k < 3; ++k) mesh.triangles[next][k] = vertex_on(slot, edges[k]);
        ++next;
      }
    }
  });
  return mesh;
}

// An icosahedron with a particle's volume. The grid is too coarse to keep the shape of a drop that crosses it.
void add_drop(const Vec3& centre, double spacing, TriangleMesh& mesh) {
  constexpr double kShort = 0.38550, kLong = kShort * std::numbers::phi;
  static const TriangleMesh kDrop = [] {
    std::vector<Vec3> corners;
    for (const double a : {-kShort, kShort}) {
      for (const double b : {-kLong, kLong}) corners.insert(corners.end(), {{0, a, b}, {b, 0, a}, {a, b, 0}});
    }
    return triangulate(build_convex_hull(corners));
  }();
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (const Vec3& corner : kDrop.vertices) mesh.vertices.push_back(centre + corner * spacing);
  for (const auto& [a, b, c] : kDrop.triangles) mesh.triangles.push_back({first + a, first + b, first + c});
}

}  // namespace

TriangleMesh surface_of(std::span<const Vec3> positions, double spacing, std::span<const NearWall> walls) {
  if (positions.empty()) return {};
  const FillGrid grid(positions, spacing);
  TriangleMesh mesh = half_full_surface(grid);
  const double volume = static_cast<double>(positions.size() - grid.drops().size()) * spacing * spacing * spacing;
  const WallPlanes planes(positions, walls, spacing);
  smooth_to_volume(mesh, volume, spacing, planes);
  const std::size_t first = mesh.vertices.size();
  for (const std::uint32_t drop : grid.drops()) add_drop(positions[drop], spacing, mesh);
  planes.keep_clear(std::span(mesh.vertices).subspan(first));
  return mesh;
}

}  // namespace kiln::liquid
