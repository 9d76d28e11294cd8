#include "core/mesh/repair.h"

#include <map>
#include <set>

#include "core/geometry/bvh.h"
#include "core/mesh/topology.h"

namespace kiln {
namespace {

constexpr double kSeamWidth = 1e-6;  // of the mesh's size: a few roundings to single precision

// A mesh's vertices at rest, and then at each time of its animation.
using Poses = std::vector<std::span<const Vec3>>;

bool stay_within(const Poses& poses, std::uint32_t a, std::uint32_t b, double distance) {
  return std::ranges::all_of(poses, [&](auto pose) { return length(pose[a] - pose[b]) <= distance; });
}

// Returns how many vertices went out of use.
std::size_t use_first_of_each_set(TriangleMesh& mesh, DisjointSets& sets, std::span<std::uint32_t> followed) {
  for (std::uint32_t& vertex : followed) vertex = sets.root_of(vertex);
  for (Triangle& triangle : mesh.triangles) {
    for (std::uint32_t& vertex : triangle) vertex = sets.root_of(vertex);
  }
  std::size_t count = 0;
  for (std::uint32_t vertex = 0; vertex < mesh.vertices.size(); ++vertex)
    count += sets.root_of(vertex) == vertex ? 0 : 1;
  return count;
}

void weld_equal(TriangleMesh& mesh, const Poses& poses, std::span<std::uint32_t> followed) {
  std::vector<std::uint32_t> order(mesh.vertices.size());
  std::iota(order.begin(), order.end(), 0);
  const auto precedes = [&](std::uint32_t a, std::uint32_t b) {
    for (const auto pose : poses) {
      const Vec3 &p = pose[a], &q = pose[b];
      if (p != q) return p.x != q.x ? p.x < q.x : p.y != q.y ? p.y < q.y : p.z < q.z;
    }
    return false;
  };
  std::stable_sort(order.begin(), order.end(), precedes);
  DisjointSets sets(order.size());
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (!precedes(order[i - 1], order[i])) sets.join(order[i - 1], order[i]);
  }
  use_first_of_each_set(mesh, sets, followed);
}

// Only vertices on open edges are joined, so fine detail elsewhere is safe.
std::size_t weld_seams(TriangleMesh& mesh, const Poses& poses, double width, std::span<std::uint32_t> followed) {
  std::set<std::uint32_t> on_rims;
  for (const EdgeUse& edge : open_edges(mesh)) on_rims.insert({edge.from, edge.to});
  const std::vector<std::uint32_t> vertices(on_rims.begin(), on_rims.end());
  std::vector<Aabb> boxes;
  boxes.reserve(vertices.size());
  for (const std::uint32_t vertex : vertices) boxes.push_back(grown(merged({}, mesh.vertices[vertex]), width));
  Bvh tree;
  tree.build(boxes);
  DisjointSets sets(mesh.vertices.size());
  for (const std::uint32_t vertex : vertices) {
    tree.query([&](const Aabb& box) { return contains(box, mesh.vertices[vertex]); },
               [&](std::uint32_t other) {
                 if (stay_within(poses, vertex, vertices[other], width)) sets.join(vertex, vertices[other]);
               });
  }
  return use_first_of_each_set(mesh, sets, followed);
}

std::size_t drop_degenerate(TriangleMesh& mesh, const Poses& poses) {
  return std::erase_if(mesh.triangles, [&](const Triangle& triangle) {
    return std::ranges::all_of(poses, [&](auto pose) {
      const Vec3 u = pose[triangle[1]] - pose[triangle[0]], v = pose[triangle[2]] - pose[triangle[0]];
      return length(cross(u, v)) <= 1e-12 * std::max(length_squared(u), length_squared(v));
    });
  });
}

// Two triangles back to back are kept where solids touch, since each solid needs its own to be closed.
std::size_t drop_repeated(TriangleMesh& mesh) {
  struct Entry {
    Triangle sorted;
    bool reversed;
    std::uint32_t index;
  };
  std::vector<Entry> entries;
  entries.reserve(mesh.triangles.size());
  for (const auto& [a, b, c] : mesh.triangles) {
    Triangle sorted{a, b, c};
    std::ranges::sort(sorted);
    entries.push_back({sorted, (a < b) + (b < c) + (c < a) == 1, static_cast<std::uint32_t>(entries.size())});
  }
  std::ranges::stable_sort(entries, {}, &Entry::sorted);
  std::vector<bool> is_copy(entries.size()), is_back(entries.size());
  std::size_t distinct = 0, backs = 0;
  for (std::size_t first = 0, next = 1; first < entries.size(); first = next++, ++distinct) {
    for (bool has_back = false; next < entries.size() && entries[next].sorted == entries[first].sorted; ++next) {
      is_copy[entries[next].index] = true;
      if (has_back || entries[next].reversed == entries[first].reversed) continue;
      is_back[entries[next].index] = has_back = true;
      ++backs;
    }
  }
  const bool was_closed = distinct < entries.size() && is_closed(mesh);
  const bool keep_backs = backs > 0 && backs < distinct && was_closed;
  TriangleMesh kept;
  for (std::size_t t = 0; t < entries.size(); ++t) {
    if (!is_copy[t] || (keep_backs && is_back[t])) kept.triangles.push_back(mesh.triangles[t]);
  }
  // Shells that overlap may have a face in common, and each needs it. A sheet with two sides needs only one.
  if (was_closed && backs < distinct && !is_closed(kept)) return 0;
  mesh.triangles = std::move(kept.triangles);
  return entries.size() - mesh.triangles.size();
}

bool lies_between(const Poses& poses, std::uint32_t from, std::uint32_t middle, std::uint32_t to, double width) {
  return std::ranges::all_of(poses, [&](auto pose) {
    const Vec3 before = pose[middle] - pose[from], after = pose[to] - pose[middle];
    return dot(before, after) > 0 && length(cross(before, after)) <= width * length(before + after);
  });
}

// Splits each triangle whose open edge has another open edge running along it from one end. Returns how many.
std::size_t stitch_once(TriangleMesh& mesh, const Poses& poses, double width) {
  const std::vector<EdgeUse> open = open_edges(mesh);
  std::multimap<std::uint32_t, std::uint32_t> along_rim;
  for (const EdgeUse& edge : open) along_rim.insert({{edge.from, edge.to}, {edge.to, edge.from}});
  std::set<std::uint32_t> split;
  for (const EdgeUse& edge : open) {
    for (const std::uint32_t end : {edge.from, edge.to}) {
      for (auto [link, last] = along_rim.equal_range(end); link != last; ++link) {
        Triangle half = mesh.triangles[edge.triangle];
        const std::uint32_t middle = link->second;
        if (std::ranges::count(half, middle) > 0 || !lies_between(poses, edge.from, middle, edge.to, width)) continue;
        if (!split.insert(edge.triangle).second) continue;
        std::ranges::replace(half, edge.from, middle);
        std::ranges::replace(mesh.triangles[edge.triangle], edge.to, middle);
        mesh.triangles.push_back(half);
      }
    }
  }
  return split.size();
}

}  // namespace

Repairs repair(TriangleMesh& mesh, MeshAnimation* animation, std::span<std::uint32_t> followed) {
  constexpr int kMaxStitchesInAnEdge = 256;  // a safety limit
  Poses poses{mesh.vertices};
  if (animation) poses.insert(poses.end(), animation->vertices.begin(), animation->vertices.end());
  Aabb bounds;  // without stray vertices, which may lie anywhere
  for (const Triangle& triangle : mesh.triangles) {
    for (const std::uint32_t vertex : triangle) bounds = merged(bounds, mesh.vertices[vertex]);
  }
  const double width = kSeamWidth * length(bounds.size());

  Repairs repairs;
  weld_equal(mesh, poses, followed);
  repairs.degenerate = drop_degenerate(mesh, poses);
  repairs.welded = weld_seams(mesh, poses, width, followed);
  repairs.degenerate += drop_degenerate(mesh, poses);
  repairs.repeated = drop_repeated(mesh);
  for (int round = 0; round < kMaxStitchesInAnEdge; ++round) {
    const std::size_t count = stitch_once(mesh, poses, width);
    if (count == 0) break;
    repairs.stitched += count;
  }

  std::vector<std::uint32_t> new_index(mesh.vertices.size(), kNone);
  const std::vector<std::uint32_t> kept = drop_unused_vertices(mesh);
  for (std::uint32_t i = 0; i < kept.size(); ++i) new_index[kept[i]] = i;
  for (std::uint32_t& vertex : followed) vertex = new_index[vertex];
  for (std::vector<Vec3>& pose : animation ? std::span(animation->vertices) : std::span<std::vector<Vec3>>()) {
    for (std::size_t i = 0; i < kept.size(); ++i) pose[i] = pose[kept[i]];
    pose.resize(kept.size());
    pose.shrink_to_fit();
  }
  repairs.winding = mend_winding(mesh);
  if (!repairs.winding.closed) {
    for_each_edge(mesh, [&](std::span<const EdgeUse> uses) { repairs.open_edges += imbalance(uses) == 0 ? 0 : 1; });
  }
  return repairs;
}

Holes fill_holes(TriangleMesh& mesh) {
  std::vector<EdgeUse> missing;
  DisjointSets rims(mesh.vertices.size());
  for_each_edge(mesh, [&](std::span<const EdgeUse> uses) {
    const int excess = imbalance(uses);
    const auto [from, to, triangle] = uses[0];
    missing.insert(missing.end(), std::abs(excess), excess > 0 ? EdgeUse{to, from} : EdgeUse{from, to});
    if (excess != 0) rims.join(from, to);
  });
  std::map<std::uint32_t, std::vector<EdgeUse>> edges_by_rim;
  for (const EdgeUse& edge : missing) edges_by_rim[rims.root_of(edge.from)].push_back(edge);

  Holes holes{.count = edges_by_rim.size()};
  for (const auto& [rim, edges] : edges_by_rim) {
    Vec3 sum;
    for (const EdgeUse& edge : edges) sum += mesh.vertices[edge.from];
    const auto middle = static_cast<std::uint32_t>(mesh.vertices.size());
    mesh.vertices.push_back(sum / static_cast<double>(edges.size()));
    for (const EdgeUse& edge : edges) {
      mesh.triangles.push_back({edge.from, edge.to, middle});
      holes.area += length(area_vector(mesh, mesh.triangles.back()));
    }
  }
  mend_winding(mesh);
  return holes;
}

}  // namespace kiln
