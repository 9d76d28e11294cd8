#include "core/build/fracture/rough/crack_shifts.h"

#include <numeric>
#include <queue>

#include "core/base/parallel.h"

namespace kiln {
namespace {

constexpr double kMostStrain = 0.8;  // by how much of an edge's length the shifts of its ends may differ
constexpr double kFenceShare = 0.8;  // of the way to an edge of the old surface that a vertex may go
constexpr double kAlong = 1e-7;      // the sine within which a direction counts as in a plane or a line
constexpr int kRelaxSweeps = 12, kSmoothSweeps = 3;

}  // namespace

CrackShifts::CrackShifts(const CrackNetwork& network, std::span<const std::vector<Triangle>> triangles,
                         const CrackNoise& noise)
    : points_(network.surface.vertices), shifts_(points_.size()), leeway_of_(points_.size(), 0), leeways_(1) {
  find_neighbours(triangles);
  find_leeways(network, triangles);
  parallel_for(points_.size(), 1024, [&](std::size_t vertex) {
    if (leeway_of_[vertex] == 0) return;
    shifts_[vertex] = noise.at(points_[vertex]);
    confine(vertex);
  });
  relax();
}

void CrackShifts::find_neighbours(std::span<const std::vector<Triangle>> triangles) {
  std::vector<std::uint64_t> pairs;
  for (const std::vector<Triangle>& face : triangles) {
    for (const Triangle& triangle : face) {
      for (int i = 0; i < 3; ++i) {
        const std::uint64_t a = triangle[i], b = triangle[(i + 1) % 3];
        pairs.push_back(std::min(a, b) << 32 | std::max(a, b));
      }
    }
  }
  std::ranges::sort(pairs);
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  starts_.assign(points_.size() + 1, 0);
  for (const std::uint64_t pair : pairs) {
    ++starts_[pair >> 32];
    ++starts_[pair & kNone];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  neighbours_.resize(2 * pairs.size());
  for (const std::uint64_t pair : pairs) {
    neighbours_[--starts_[pair >> 32]] = pair & kNone;
    neighbours_[--starts_[pair & kNone]] = pair >> 32;
  }
}

void CrackShifts::find_leeways(const CrackNetwork& network, std::span<const std::vector<Triangle>> triangles) {
  const Piece& surface = network.surface;
  const auto for_each_vertex = [&](std::size_t face, const auto& visit) {
    for (const Triangle& triangle : triangles[face]) std::ranges::for_each(triangle, visit);
  };
  std::vector<std::pair<std::uint32_t, std::uint32_t>> rims;  // the edges of cracks, both ways
  for (std::size_t face = 0; face < surface.faces.size(); ++face) {
    if (!surface.faces[face].is_cut) continue;
    for_each_vertex(face, [&](std::uint32_t vertex) { leeway_of_[vertex] = kNone; });
    for (const auto [from, to] : surface.edges_of(surface.faces[face]))
      rims.insert(rims.end(), {{from, to}, {to, from}});
  }
  std::ranges::sort(rims);
  for (std::size_t face = 0; face < surface.faces.size(); ++face) {
    const auto [behind, in_front] = network.owners[face];
    if (!network.is_closed[behind] || (in_front != kNone && !network.is_closed[in_front]))
      for_each_vertex(face, [&](std::uint32_t vertex) { leeway_of_[vertex] = 0; });
  }

  // Takes from a vertex its freedom to move along a unit vector.
  const auto forbid = [&](std::uint32_t vertex, const Vec3& way) {
    if (leeway_of_[vertex] == kNone) {
      leeway_of_[vertex] = leeways_.size();
      leeways_.push_back({kIdentity});
    }
    Mat3& freedom = leeways_[leeway_of_[vertex]].freedom;
    const Vec3 left = freedom * way;
    if (length(left) <= kAlong) return;
    const Vec3 lost = normalized(freedom * left);  // projected twice, since little may be left beside the rounding
    freedom = freedom - outer(lost, lost);
  };
  for (const Piece::Face& face : surface.faces) {
    if (face.is_cut) continue;
    for (const Piece::Edge& edge : surface.edges_of(face)) forbid(edge.from, face.normal);
    for (const auto [from, to] : surface.edges_of(face)) {
      if (std::ranges::binary_search(rims, std::pair(from, to))) continue;
      const Vec3 outward = normalized_or(cross(points_[to] - points_[from], face.normal), {});
      forbid(from, outward);
      forbid(to, outward);
      // The old triangle is convex, so all of the face is behind this edge of it.
      for (const Piece::Edge& other : surface.edges_of(face)) {
        if (leeway_of_[other.from] == 0) continue;
        const double room = std::max(0.0, dot(outward, points_[from] - points_[other.from]));
        leeways_[leeway_of_[other.from]].fences.push_back({outward, kFenceShare * room});
      }
    }
  }
  for (Leeway& leeway : leeways_) {
    std::erase_if(leeway.fences, [&](const Fence& fence) { return length(leeway.freedom * fence.normal) <= kAlong; });
    for (Fence& fence : leeway.fences) {
      const Vec3 free = leeway.freedom * (leeway.freedom * fence.normal);
      fence = {normalized(free), fence.room / length(free)};
    }
  }
}

void CrackShifts::confine(std::uint32_t vertex) {
  if (leeway_of_[vertex] == kNone) return;
  const Leeway& leeway = leeways_[leeway_of_[vertex]];
  Vec3& shift = shifts_[vertex];
  shift = leeway.freedom * shift;
  for (const Fence& fence : leeway.fences) shift -= fence.normal * std::max(0.0, dot(shift, fence.normal) - fence.room);
  // In a sharp corner, one fence can push it through another.
  for (const Fence& fence : leeway.fences) {
    if (dot(shift, fence.normal) > fence.room / kFenceShare) shift *= fence.room / dot(shift, fence.normal);
  }
}

// Draws the shifts of neighbours together, which spreads what the old surface forbids into the body.
void CrackShifts::relax() {
  for (int sweep = 0; sweep < kRelaxSweeps; ++sweep) {
    for (std::uint32_t vertex = 0; vertex < points_.size(); ++vertex) {
      if (leeway_of_[vertex] == 0) continue;
      for (const std::uint32_t other : neighbours_of(vertex)) {
        const Vec3 apart = shifts_[other] - shifts_[vertex];
        const double allowed = square(kMostStrain) * length_squared(points_[other] - points_[vertex]);
        if (length_squared(apart) <= allowed) continue;
        shifts_[vertex] += apart * (1 - std::sqrt(allowed / length_squared(apart)));
        confine(vertex);
      }
    }
  }
}

std::vector<std::pair<std::uint32_t, double>> CrackShifts::around(std::span<const std::uint32_t> vertices, double reach,
                                                                  double spread) const {
  std::vector<double> weights(points_.size());
  std::priority_queue<std::pair<double, std::uint32_t>> nearest;
  const auto offer = [&](std::uint32_t vertex, double weight) {
    if (weight <= weights[vertex]) return;
    weights[vertex] = weight;
    nearest.emplace(weight, vertex);
  };
  for (const std::uint32_t vertex : vertices) offer(vertex, 1);
  std::vector<std::pair<std::uint32_t, double>> found;
  while (!nearest.empty()) {
    const auto [weight, vertex] = nearest.top();
    nearest.pop();
    if (weight < weights[vertex]) continue;
    if (shifts_[vertex] != Vec3{}) found.emplace_back(vertex, weight);
    for (const std::uint32_t other : neighbours_of(vertex))
      offer(other,
            weight - length(points_[other] - points_[vertex]) / std::max(reach, spread * length(shifts_[other])));
  }
  return found;
}

void CrackShifts::smooth(std::span<const std::uint32_t> vertices, double reach, std::vector<std::uint32_t>& changed) {
  const auto region = around(vertices, reach, 0);
  for (int sweep = 0; sweep < kSmoothSweeps; ++sweep) {
    for (const auto& [vertex, weight] : region) {
      Vec3 pull;
      double closeness = 0;
      for (const std::uint32_t other : neighbours_of(vertex)) {
        const double own = 1 / length(points_[other] - points_[vertex]);
        pull += (shifts_[other] - shifts_[vertex]) * own;
        closeness += own;
      }
      if (!is_finite(pull)) continue;  // a neighbour is at the same point
      shifts_[vertex] += pull * (weight / closeness);
      confine(vertex);
    }
  }
  for (const auto& [vertex, weight] : region) changed.push_back(vertex);
}

// It fades over more than the distance that it takes from a shift, or its rim would be a new fold.
void CrackShifts::scale(std::span<const std::uint32_t> vertices, double factor, double reach,
                        std::vector<std::uint32_t>& changed) {
  for (const auto& [vertex, weight] : around(vertices, reach, 4 * (1 - factor))) {
    shifts_[vertex] *= 1 - weight * (1 - factor);
    changed.push_back(vertex);
  }
}

}  // namespace kiln
