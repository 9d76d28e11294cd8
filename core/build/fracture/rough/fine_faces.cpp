// Edges that are too long are halved, longest first, and flips keep the triangles Delaunay.
#include "core/build/fracture/rough/fine_faces.h"

#include <map>
#include <unordered_map>
#include <utility>

#include "core/base/ids.h"
#include "core/base/parallel.h"
#include "core/build/fracture/face_triangles.h"

namespace kiln {
namespace {

constexpr double kLongestEdge = 1.5;  // widths: halving then leaves edges of about one
constexpr double kLevelStep = 1.3;    // between the lengths that successive sweeps allow
constexpr int kMostSweeps = 8;        // for one length

// The triangles are count = by_area / width^2 + by_rim / width. An equilateral one has an area of 0.433 width^2.
struct TriangleCount {
  double by_area = 0, by_rim = 0;

  explicit TriangleCount(const Piece& surface) {
    for (const Piece::Face& face : surface.faces) {
      if (!face.is_cut) continue;
      by_area += 2 * area_of(surface, face) / 0.433;
      for (const auto [from, to] : surface.edges_of(face))
        by_rim += 2 * length(surface.vertices[to] - surface.vertices[from]);
    }
  }
};

void divide_cut_edges(Piece& surface, double width) {
  struct EdgeRun {
    std::uint32_t first = 0, count = 0;  // of the new vertices, from the edge's lower vertex on
  };
  std::unordered_map<std::uint64_t, EdgeRun> runs;
  const auto key = [](std::uint32_t a, std::uint32_t b) {
    return std::uint64_t{std::min(a, b)} << 32 | std::max(a, b);
  };
  for (const Piece::Face& face : surface.faces) {
    if (!face.is_cut) continue;
    for (const auto [from, to] : surface.edges_of(face)) {
      const Vec3 start = surface.vertices[std::min(from, to)], span = surface.vertices[std::max(from, to)] - start;
      const double parts = std::max(1.0, std::round(length(span) / width));
      const EdgeRun run{static_cast<std::uint32_t>(surface.vertices.size()), static_cast<std::uint32_t>(parts) - 1};
      if (!runs.try_emplace(key(from, to), run).second) continue;
      for (std::uint32_t i = 1; i <= run.count; ++i) surface.vertices.push_back(start + span * (i / parts));
    }
  }
  std::vector<Piece::Edge> edges;
  for (Piece::Face& face : surface.faces) {
    const auto begin = static_cast<std::uint32_t>(edges.size());
    for (const auto [from, to] : surface.edges_of(face)) {
      const auto found = runs.find(key(from, to));
      const EdgeRun run = found == runs.end() ? EdgeRun{} : found->second;
      std::uint32_t last = from;
      for (std::uint32_t i = 0; i < run.count; ++i) {
        const std::uint32_t next = run.first + (from < to ? i : run.count - 1 - i);
        edges.push_back({std::exchange(last, next), next});
      }
      edges.push_back({last, to});
    }
    face.begin = begin;
    face.end = edges.size();
  }
  surface.edges = std::move(edges);
}

// One face. Side 3 t + i of triangle t runs from its corner i to the next. New vertices are numbered after the old.
class FaceRefiner {
 public:
  FaceRefiner(const Piece& surface, const Piece::Face& face, std::vector<Triangle>& triangles, std::vector<Vec3>& added)
      : old_(surface.vertices), normal_(face.normal), triangles_(triangles), added_(added) {
    triangulate_face(surface, face, triangles_);
  }

  void refine(double longest) {
    if (!link_sides()) return;
    double allowed = longest;
    for (std::uint32_t side = 0; side < twins_.size(); ++side) {
      while (is_longer(side, allowed * kLevelStep)) allowed *= kLevelStep;
    }
    for (; allowed > 0.99 * longest; allowed /= kLevelStep) {
      for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
        const std::size_t before = added_.size(), sides = twins_.size();
        for (std::uint32_t side = 0; side < sides; ++side) {
          if (is_longer(side, allowed)) halve(side);
        }
        if (added_.size() == before) break;
      }
    }
  }

 private:
  static std::uint32_t turned(std::uint32_t side, std::uint32_t by) { return side - side % 3 + (side + by) % 3; }
  std::uint32_t corner(std::uint32_t side, std::uint32_t by) const { return triangles_[side / 3][(side + by) % 3]; }
  Vec3 point(std::uint32_t vertex) const { return vertex < old_.size() ? old_[vertex] : added_[vertex - old_.size()]; }
  double twice_area(const Vec3& a, const Vec3& b, const Vec3& c) const { return dot(cross(b - a, c - a), normal_); }

  bool is_longer(std::uint32_t side, double limit) const {
    return twins_[side] != kNone && length_squared(point(corner(side, 0)) - point(corner(side, 1))) > square(limit);
  }

  // False for a face so thin that it has no proper triangles.
  bool link_sides() {
    twins_.assign(3 * triangles_.size(), kNone);
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> sides;
    for (std::uint32_t side = 0; side < twins_.size(); ++side) {
      if (!sides.try_emplace({corner(side, 0), corner(side, 1)}, side).second) return false;
      const auto twin = sides.find({corner(side, 1), corner(side, 0)});
      if (twin != sides.end()) link(side, twin->second);
    }
    return std::ranges::all_of(triangles_,
                               [&](const Triangle& t) { return twice_area(old_[t[0]], old_[t[1]], old_[t[2]]) > 0; });
  }

  void link(std::uint32_t side, std::uint32_t twin) {
    twins_[side] = twin;
    if (twin != kNone) twins_[twin] = side;
  }

  struct RimSide {
    std::uint32_t from, to, twin;
  };
  RimSide rim(std::uint32_t side, std::uint32_t by) const {
    return {corner(side, by), corner(side, by + 1), twins_[turned(side, by)]};
  }

  // Makes the triangle from the hub to a side of the rim around it, which may then need a flip.
  void span(std::uint32_t triangle, std::uint32_t hub, const RimSide& side) {
    triangles_[triangle] = {hub, side.from, side.to};
    link(3 * triangle + 1, side.twin);
    suspects_.push_back(3 * triangle + 1);
  }

  void halve(std::uint32_t side) {
    const std::uint32_t twin = twins_[side], hub = old_.size() + added_.size(), fresh = triangles_.size();
    added_.push_back((point(corner(side, 0)) + point(corner(side, 1))) / 2);
    const std::array around{rim(side, 1), rim(side, 2), rim(twin, 1), rim(twin, 2)};
    const std::array slots{side / 3, twin / 3, fresh, fresh + 1};
    triangles_.resize(fresh + 2);
    twins_.resize(3 * triangles_.size());
    for (std::size_t i = 0; i < 4; ++i) {
      span(slots[i], hub, around[i]);
      link(3 * slots[i] + 2, 3 * slots[(i + 1) % 4]);
    }
    while (!suspects_.empty()) {
      const std::uint32_t suspect = suspects_.back();
      suspects_.pop_back();
      if (needs_flip(suspect)) flip_side(suspect);
    }
  }

  // The two angles that face the side add up to more than half a turn, so the sine of their sum is negative.
  bool needs_flip(std::uint32_t side) const {
    if (twins_[side] == kNone) return false;
    const Vec3 a = point(corner(side, 0)), b = point(corner(side, 1));
    const Vec3 hub = point(corner(side, 2)), far = point(corner(twins_[side], 2));
    return dot(a - hub, b - hub) * twice_area(far, b, a) + dot(a - far, b - far) * twice_area(hub, a, b) < 0 &&
           twice_area(hub, a, far) > 0 && twice_area(hub, far, b) > 0;
  }

  void flip_side(std::uint32_t side) {
    const std::uint32_t twin = twins_[side], hub = corner(side, 2), first = side / 3, second = twin / 3;
    const std::uint32_t before = twins_[turned(side, 2)], after = twins_[turned(side, 1)];
    const std::array around{rim(twin, 1), rim(twin, 2)};
    span(first, hub, around[0]);
    span(second, hub, around[1]);
    link(3 * first, before);
    link(3 * first + 2, 3 * second);
    link(3 * second + 2, after);
  }

  std::span<const Vec3> old_;
  Vec3 normal_;
  std::vector<Triangle>& triangles_;
  std::vector<Vec3>& added_;
  std::vector<std::uint32_t> twins_;  // by side; none on the outline
  std::vector<std::uint32_t> suspects_;
};

}  // namespace

double area_of(const Piece& surface, const Piece::Face& face) {
  const Vec3& hub = surface.vertices[surface.edges[face.begin].from];
  Vec3 twice;
  for (const auto [from, to] : surface.edges_of(face))
    twice += cross(surface.vertices[from] - hub, surface.vertices[to] - hub);
  return dot(twice, face.normal) / 2;
}

double triangles_of_width(const Piece& surface, double width) {
  const TriangleCount count(surface);
  return count.by_area / square(width) + count.by_rim / width;
}

double width_for_triangles(const Piece& surface, double triangles) {
  const TriangleCount count(surface);
  return (count.by_rim + std::sqrt(square(count.by_rim) + 4 * triangles * count.by_area)) / (2 * triangles);
}

std::vector<std::vector<Triangle>> divide_cut_faces(Piece& surface, double width) {
  divide_cut_edges(surface, width);
  std::vector<std::vector<Triangle>> triangles(surface.faces.size());
  std::vector<std::vector<Vec3>> added(surface.faces.size());
  parallel_for(surface.faces.size(), 16, [&](std::size_t face) {
    if (surface.faces[face].is_cut)
      FaceRefiner(surface, surface.faces[face], triangles[face], added[face]).refine(kLongestEdge * width);
  });
  const std::size_t old = surface.vertices.size();
  for (std::size_t face = 0; face < added.size(); ++face) {
    for (Triangle& triangle : triangles[face]) {
      for (std::uint32_t& vertex : triangle) vertex += vertex < old ? 0 : surface.vertices.size() - old;
    }
    surface.vertices.insert(surface.vertices.end(), added[face].begin(), added[face].end());
  }
  return triangles;
}

}  // namespace kiln
