#include "core/geometry/union_surface.h"

#include <optional>

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/geometry/bvh.h"
#include "core/geometry/ray.h"

namespace kiln {
namespace {

// Faces that coincide have no case of their own: each shell is moved a little, and each vertex less, so that none do.
// These are shares of the size, chosen under the rounding of a float and well over that of a double.
constexpr double kShellNudge = 3e-8, kVertexNudge = 1e-9;
constexpr double kOnLine = 1e-13;  // of the size: some hundreds of roundings

using TriangleCorners = std::array<Vec3, 3>;
using Cell = std::vector<Vec3>;  // a convex part of a triangle

// Where another triangle passes through one.
struct Chord {
  Vec3 from, to;
  Vec3 across;  // unit, in the plane of the triangle that is crossed
};

Vec3 between(const Vec3& a, double height_a, const Vec3& b, double height_b) {
  return a + (b - a) * (height_a / (height_a - height_b));
}

// The part that is more than `tolerance` ahead of the line, if any, taken back to the line.
std::optional<Chord> part_ahead(Chord chord, const Vec3& origin, const Vec3& across, double tolerance) {
  const double first = dot(chord.from - origin, across);
  const double last = dot(chord.to - origin, across);
  if (std::max(first, last) <= tolerance) return std::nullopt;
  if (std::min(first, last) < 0) (first < 0 ? chord.from : chord.to) = between(chord.from, first, chord.to, last);
  return chord;
}

Cell cell_ahead(const Cell& cell, const Vec3& origin, const Vec3& across, double tolerance) {
  Cell part;
  bool has_area = false;
  for (std::size_t i = cell.size() - 1, j = 0; j < cell.size(); i = j++) {
    const double before = dot(cell[i] - origin, across);
    const double height = dot(cell[j] - origin, across);
    if (std::min(before, height) < -tolerance && std::max(before, height) > tolerance)
      part.push_back(between(cell[i], before, cell[j], height));
    if (height >= -tolerance) part.push_back(cell[j]);
    has_area = has_area || height > tolerance;
  }
  return has_area && part.size() > 2 ? part : Cell{};
}

// A binary space partition of the triangle by the lines of its chords, so that none passes through a cell.
std::vector<Cell> divide(const TriangleCorners& triangle, std::vector<Chord> chords, double tolerance) {
  std::vector<Cell> cells;
  std::vector<std::pair<Cell, std::vector<Chord>>> open;
  open.emplace_back(Cell(triangle.begin(), triangle.end()), std::move(chords));
  while (!open.empty()) {
    auto [cell, inside] = std::move(open.back());
    open.pop_back();
    if (inside.empty()) {
      cells.push_back(std::move(cell));
      continue;
    }
    std::swap(inside[scramble(inside.size()) % inside.size()], inside.back());  // a random order cuts few in two
    const Chord line = inside.back();
    inside.pop_back();
    for (const Vec3& across : {line.across, -line.across}) {
      Cell half = cell_ahead(cell, line.from, across, tolerance);
      if (half.empty()) continue;
      std::vector<Chord>& kept = open.emplace_back(std::move(half), std::vector<Chord>{}).second;
      for (const Chord& chord : inside) {
        if (const auto part = part_ahead(chord, line.from, across, tolerance)) kept.push_back(*part);
      }
    }
  }
  return cells;
}

// Whether the corners run in rising order, from any start.
bool is_rising(const Triangle& t) { return (t[0] < t[1] ? 1 : 0) + (t[1] < t[2] ? 1 : 0) + (t[2] < t[0] ? 1 : 0) == 2; }

class ShellSet {
 public:
  // Nudges the mesh, which must be centred on the origin and outlive the set.
  ShellSet(TriangleMesh& mesh, double size) : mesh_(mesh), tolerance_(kOnLine * size) {
    DisjointSets sets(mesh.vertices.size());
    for (const auto& [a, b, c] : mesh.triangles) {
      sets.join(a, b);
      sets.join(a, c);
    }
    for (std::uint32_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
      for (int axis = 0; axis < 3; ++axis) {
        mesh.vertices[vertex][axis] += size * (kShellNudge * (random_unit(1, sets.root_of(vertex), axis) - 0.5) +
                                               kVertexNudge * (random_unit(2, vertex, axis) - 0.5));
      }
    }
    std::vector<std::uint32_t> shell_of(mesh.vertices.size(), kNone);
    for (std::uint32_t t = 0; t < mesh.triangles.size(); ++t) {
      std::uint32_t& shell = shell_of[sets.root_of(mesh.triangles[t][0])];
      if (shell == kNone) {
        shell = shells_.size();
        shells_.emplace_back();
      }
      shells_[shell].triangles.push_back(t);
    }
    build_trees();
  }

  // Appends the cells of a triangle that lie on the union's surface. New vertices are numbered after the mesh's.
  void add_exposed(std::uint32_t triangle, TriangleMesh& exposed) const {
    const TriangleCorners own = corners(triangle);
    const Vec3 normal = normalized_or(cross(own[1] - own[0], own[2] - own[0]), kUnitY);
    std::vector<Chord> chords = chords_of(triangle, normal);
    if (chords.empty()) {
      if (winding_before(triangle, normal, own) == 0) exposed.triangles.push_back(mesh_.triangles[triangle]);
      return;
    }
    for (const Cell& cell : divide(own, std::move(chords), tolerance_)) {
      if (winding_before(triangle, normal, cell) != 0) continue;
      const auto first = static_cast<std::uint32_t>(mesh_.vertices.size() + exposed.vertices.size());
      exposed.vertices.insert(exposed.vertices.end(), cell.begin(), cell.end());
      for (std::uint32_t i = 2; i < cell.size(); ++i) exposed.triangles.push_back({first, first + i - 1, first + i});
    }
  }

 private:
  struct Shell {
    std::vector<std::uint32_t> triangles;
    Bvh tree;
  };

  void build_trees() {
    std::vector<Aabb> shell_boxes(shells_.size());
    parallel_for(shells_.size(), 16, [&](std::size_t s) {
      std::vector<Aabb> boxes;
      for (const std::uint32_t triangle : shells_[s].triangles) boxes.push_back(bounds_of(corners(triangle)));
      shells_[s].tree.build(boxes);
      shell_boxes[s] = shells_[s].tree.nodes()[0].box;
    });
    tree_.build(shell_boxes);
  }

  TriangleCorners corners(std::uint32_t triangle) const {
    const auto [a, b, c] = mesh_.triangles[triangle];
    return {mesh_.vertices[a], mesh_.vertices[b], mesh_.vertices[c]};
  }

  // The segment in which `other` meets the plane of `triangle`.
  std::optional<Chord> plane_chord(std::uint32_t triangle, const Vec3& normal, std::uint32_t other) const {
    const Triangle& own = mesh_.triangles[triangle];
    const TriangleCorners points = corners(other);
    Vec3 heights;
    for (int i = 0; i < 3; ++i) {
      const bool is_shared = std::ranges::find(own, mesh_.triangles[other][i]) != own.end();
      heights[i] = is_shared ? 0 : dot(points[i] - mesh_.vertices[own[0]], normal);
    }
    if (min_component(heights) >= 0 || max_component(heights) <= 0) return std::nullopt;
    InlineVector<Vec3, 3> ends;
    for (int i = 2, j = 0; j < 3; i = j++) {
      if ((heights[i] < 0) != (heights[j] < 0)) ends.push_back(between(points[i], heights[i], points[j], heights[j]));
    }
    if (length(ends[1] - ends[0]) <= tolerance_) return std::nullopt;
    return Chord{ends[0], ends[1], normalized_or(cross(normal, ends[1] - ends[0]), perpendicular(normal))};
  }

  std::vector<Chord> chords_of(std::uint32_t triangle, const Vec3& normal) const {
    const TriangleCorners own = corners(triangle);
    const Aabb bounds = bounds_of(own);
    TriangleCorners inward;
    for (int i = 0; i < 3; ++i) inward[i] = normalized_or(cross(normal, own[(i + 1) % 3] - own[i]), {});
    const auto is_near = [&](const Aabb& box) { return overlaps(box, bounds); };
    std::vector<Chord> chords;
    tree_.query(is_near, [&](std::uint32_t shell) {
      shells_[shell].tree.query(is_near, [&](std::uint32_t item) {
        std::optional<Chord> chord = plane_chord(triangle, normal, shells_[shell].triangles[item]);
        for (int i = 0; i < 3 && chord; ++i) chord = part_ahead(*chord, own[i], inward[i], tolerance_);
        if (chord) chords.push_back(*chord);
      });
    });
    return chords;
  }

  // Triangles on the same three vertices cannot be nudged apart. They count as stacked in the order of their numbers.
  int step_of_twin(std::uint32_t triangle, std::uint32_t twin) const {
    const bool rises = is_rising(mesh_.triangles[triangle]);
    if (twin == triangle || (twin > triangle) != rises) return 0;
    return is_rising(mesh_.triangles[twin]) == rises ? 1 : -1;
  }

  // Just in front of the middle of a cell. A shell winds around nothing outside its bounds.
  int winding_before(std::uint32_t triangle, const Vec3& normal, std::span<const Vec3> cell) const {
    Vec3 sum;
    for (const Vec3& corner : cell) sum += corner;
    const Ray ray{sum / static_cast<double>(cell.size()), dot(normal, kAskew) < 0 ? -kAskew : kAskew};
    int winding = 0;
    const Triangle& own = mesh_.triangles[triangle];
    const auto is_own = [&](std::uint32_t vertex) { return vertex == own[0] || vertex == own[1] || vertex == own[2]; };
    const auto add_triangle = [&](std::uint32_t other) {
      const bool is_twin = std::ranges::all_of(mesh_.triangles[other], is_own);
      winding += is_twin ? step_of_twin(triangle, other) : ray.hit(corners(other)).step;
    };
    const auto add_shell = [&](std::uint32_t shell) {
      shells_[shell].tree.query([&](const Aabb& box) { return ray.meets(box); },
                                [&](std::uint32_t item) { add_triangle(shells_[shell].triangles[item]); });
    };
    tree_.query([&](const Aabb& box) { return contains(box, ray.origin); }, add_shell);
    return winding;
  }

  const TriangleMesh& mesh_;
  double tolerance_;
  std::vector<Shell> shells_;
  Bvh tree_;  // of the shells
};

}  // namespace

TriangleMesh union_surface(TriangleMesh shells) {
  constexpr std::size_t kChunk = 256;
  const Aabb bounds = bounds_of(shells.vertices);
  for (Vec3& vertex : shells.vertices) vertex -= bounds.centre();
  const ShellSet set(shells, length(bounds.size()));
  std::vector<TriangleMesh> chunks(chunk_count(shells.triangles.size(), kChunk));
  parallel_for(shells.triangles.size(), kChunk, [&](std::size_t t) { set.add_exposed(t, chunks[t / kChunk]); });

  const std::size_t own_vertices = shells.vertices.size();
  TriangleMesh surface{std::move(shells.vertices), {}};
  for (const TriangleMesh& chunk : chunks) {
    for (const Triangle& triangle : chunk.triangles) {
      const auto shift =
          static_cast<std::uint32_t>(triangle[0] < own_vertices ? 0 : surface.vertices.size() - own_vertices);
      surface.triangles.push_back({triangle[0] + shift, triangle[1] + shift, triangle[2] + shift});
    }
    surface.vertices.insert(surface.vertices.end(), chunk.vertices.begin(), chunk.vertices.end());
  }
  for (Vec3& vertex : surface.vertices) vertex += bounds.centre();
  return surface;
}

}  // namespace kiln
