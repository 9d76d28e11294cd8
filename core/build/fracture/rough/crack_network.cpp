#include "core/build/fracture/rough/crack_network.h"

#include <map>
#include <utility>

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/geometry/ray.h"
#include "core/mesh/surface_index.h"

namespace kiln {
namespace {

constexpr double kSamePoint = 1e-10;  // of the largest coordinate: two cells find one point by different roundings
constexpr double kSameWay = 1e-8;     // between the unit normals that two cells find for one wall

// Removes the edges that have no length, and pairs that run against each other.
void cancel_edges(std::vector<Piece::Edge>& edges) {
  const auto ends = [](const Piece::Edge& edge) {
    return std::pair(std::min(edge.from, edge.to), std::max(edge.from, edge.to));
  };
  std::ranges::stable_sort(edges, {}, ends);
  std::vector<Piece::Edge> kept;
  for (const Piece::Edge& edge : edges) {
    if (!kept.empty() && kept.back().from == edge.to && kept.back().to == edge.from) {
      kept.pop_back();
    } else if (edge.from != edge.to) {
      kept.push_back(edge);
    }
  }
  edges = std::move(kept);
}

struct LooseFace {
  Vec3 normal;
  std::vector<Vec3> ends;  // two for each edge
  CrackNetwork::Owners owners;
};

class FaceFinder {
 public:
  FaceFinder(std::span<const Shard> shards, std::span<const ConvexCell> cells) : shards_(shards), cells_(cells) {
    std::vector<Aabb> boxes;
    for (std::uint32_t i = 0; i < shards.size(); ++i) {
      const Aabb& box = boxes.emplace_back(bounds_of(shards[i].solid.mesh.vertices));
      tolerance_ = std::max(tolerance_, kSamePoint * max_component(max(abs(box.low), abs(box.high))));
      in_cell_[shards[i].cell].push_back(i);
    }
    tree_.build(boxes);
    for (const auto& [cell, members] : in_cell_) {
      for (const std::uint32_t i : members) {
        if (members.size() > 1) indices_.try_emplace(i, shards[i].solid.mesh);
      }
    }
  }

  double tolerance() const { return tolerance_; }

  // Its old faces, and its cracks towards later cells.
  std::vector<LooseFace> faces_of(std::uint32_t shard) const {
    const SolidComponent& solid = shards_[shard].solid;
    std::vector<LooseFace> faces;
    for (std::size_t begin = 0, end = 0; begin < solid.faces.size(); begin = end) {
      std::vector<Piece::Edge> edges;
      Vec3 area;
      for (; end < solid.faces.size() && solid.faces[end] == solid.faces[begin]; ++end) {
        const auto [a, b, c] = solid.mesh.triangles[end];
        edges.insert(edges.end(), {{a, b}, {b, c}, {c, a}});
        area += area_vector(solid.mesh, solid.mesh.triangles[end]);
      }
      cancel_edges(edges);
      if (edges.empty()) continue;
      LooseFace face{normalized_or(area, kUnitY), {}, {shard}};
      for (const auto [from, to] : edges)
        face.ends.insert(face.ends.end(), {solid.mesh.vertices[from], solid.mesh.vertices[to]});
      if (begin + solid.cut_triangles < solid.faces.size()) {
        faces.push_back(std::move(face));
      } else {
        share_out(face, faces);
      }
    }
    return faces;
  }

 private:
  // A cut face may lie against several cells, where a crack ends on its other side.
  void share_out(const LooseFace& face, std::vector<LooseFace>& faces) const {
    const std::uint32_t own = shards_[face.owners.behind].cell;
    const auto farthest = [&](const CuttingPlane& wall) {
      double distance = 0;
      for (const Vec3& end : face.ends) distance = std::max(distance, std::abs(wall.height_of(end)));
      return distance;
    };
    if (cells_[own].walls.empty()) return;
    const Vec3 normal = std::ranges::min(cells_[own].walls, {}, farthest).normal;
    const auto is_opposite = [&](const CuttingPlane& wall) {
      return length_squared(wall.normal + normal) < square(kSameWay) && farthest(wall) <= tolerance_;
    };
    const Aabb reach = grown(bounds_of(face.ends), tolerance_);
    std::vector<std::uint32_t> others;
    tree_.query([&](const Aabb& box) { return overlaps(box, reach); },
                [&](std::uint32_t shard) {
                  const std::uint32_t cell = shards_[shard].cell;
                  if (cell > own && std::ranges::count(others, cell) == 0 &&
                      std::ranges::any_of(cells_[cell].walls, is_opposite))
                    others.push_back(cell);
                });
    for (const std::uint32_t other : others) {
      std::vector<Vec3> ends = face.ends;
      for (const CuttingPlane& wall : cells_[other].walls) {
        if (!is_opposite(wall)) clip(ends, normal, wall);
      }
      std::map<std::uint32_t, std::vector<Vec3>> by_shard;
      for (std::size_t i = 0; i < ends.size(); i += 2) {
        std::vector<Vec3>& shared = by_shard[shard_at(other, (ends[i] + ends[i + 1]) / 2)];
        shared.insert(shared.end(), {ends[i], ends[i + 1]});
      }
      for (auto& [shard, shared] : by_shard) faces.push_back({normal, std::move(shared), {face.owners.behind, shard}});
    }
  }

  void clip(std::vector<Vec3>& ends, const Vec3& normal, const CuttingPlane& wall) const {
    if (std::ranges::none_of(ends, [&](const Vec3& end) { return wall.height_of(end) > tolerance_; })) return;
    const auto count = static_cast<std::uint32_t>(ends.size() / 2);
    Piece face{.vertices = std::exchange(ends, {}), .faces = {{normal, 0, count}}};
    for (std::uint32_t i = 0; i < count; ++i) face.edges.push_back({2 * i, 2 * i + 1});
    const Piece part = part_below(face, wall, tolerance_);
    if (part.faces.empty()) return;
    for (const auto [from, to] : part.edges_of(part.faces[0]))
      ends.insert(ends.end(), {part.vertices[from], part.vertices[to]});
  }

  std::uint32_t shard_at(std::uint32_t cell, const Vec3& point) const {
    const std::vector<std::uint32_t>& members = in_cell_.at(cell);
    if (members.size() == 1) return members[0];
    return std::ranges::min(members, {}, [&](std::uint32_t i) { return indices_.at(i).distance(point, kInfinity); });
  }

  std::span<const Shard> shards_;
  std::span<const ConvexCell> cells_;
  double tolerance_ = 0;
  Bvh tree_;
  std::map<std::uint32_t, std::vector<std::uint32_t>> in_cell_;
  std::map<std::uint32_t, SurfaceIndex> indices_;  // of the shards that share a cell
};

// Appends one vertex for each bunch of points, and returns each point's.
std::vector<std::uint32_t> weld_points(std::span<const Vec3> points, double tolerance, std::vector<Vec3>& vertices) {
  std::vector<std::pair<double, std::uint32_t>> order;
  for (std::uint32_t i = 0; i < points.size(); ++i) order.emplace_back(dot(points[i], kAskew), i);
  std::ranges::sort(order);
  DisjointSets sets(points.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (std::size_t j = i + 1; j < order.size() && order[j].first - order[i].first <= tolerance; ++j) {
      if (length_squared(points[order[i].second] - points[order[j].second]) <= square(tolerance))
        sets.join(order[i].second, order[j].second);
    }
  }
  std::vector<std::uint32_t> welded;
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    welded.push_back(sets.root_of(i) == i ? vertices.size() : welded[sets.root_of(i)]);
    if (sets.root_of(i) == i) vertices.push_back(points[i]);
  }
  return welded;
}

// The vertices of cracks, at which the edges that pass them must be divided.
class CrackCorners {
 public:
  CrackCorners(std::span<const Vec3> vertices, std::vector<std::uint32_t> corners, double tolerance)
      : vertices_(vertices), corners_(std::move(corners)), tolerance_(tolerance) {
    std::ranges::sort(corners_);
    corners_.erase(std::unique(corners_.begin(), corners_.end()), corners_.end());
    std::vector<Aabb> boxes;
    for (const std::uint32_t corner : corners_) boxes.push_back(grown({vertices[corner], vertices[corner]}, tolerance));
    tree_.build(boxes);
  }

  void add_divided(std::uint32_t from, std::uint32_t to, std::vector<Piece::Edge>& edges) const {
    if (from == to) return;
    const Ray ray(vertices_[from], vertices_[to] - vertices_[from]);
    std::vector<std::pair<double, std::uint32_t>> stops{{1, to}};
    tree_.query([&](const Aabb& box) { return ray.meets(box, 1); },
                [&](std::uint32_t i) {
                  const Vec3 offset = vertices_[corners_[i]] - ray.origin;
                  const double share = dot(offset, ray.direction) / length_squared(ray.direction);
                  if (share > 0 && share < 1 && length(offset - ray.direction * share) <= tolerance_)
                    stops.emplace_back(share, corners_[i]);
                });
    std::ranges::sort(stops);
    for (const auto& [share, stop] : stops) edges.push_back({std::exchange(from, stop), stop});
  }

 private:
  std::span<const Vec3> vertices_;
  std::vector<std::uint32_t> corners_;
  double tolerance_;
  Bvh tree_;
};

}  // namespace

void add_shards(std::span<const Shard> shards, std::span<const ConvexCell> cells, CrackNetwork& network) {
  const FaceFinder finder(shards, cells);
  std::vector<std::vector<LooseFace>> by_shard(shards.size());
  parallel_for(shards.size(), 8, [&](std::size_t shard) { by_shard[shard] = finder.faces_of(shard); });
  std::vector<LooseFace> faces;
  for (std::vector<LooseFace>& some : by_shard) std::ranges::move(some, std::back_inserter(faces));

  std::vector<Vec3> points;
  std::vector<std::uint32_t> corners;
  for (const LooseFace& face : faces) {
    for (const Vec3& end : face.ends) {
      if (face.owners.in_front != kNone) corners.push_back(points.size());
      points.push_back(end);
    }
  }
  Piece& surface = network.surface;
  const std::vector<std::uint32_t> welded = weld_points(points, finder.tolerance(), surface.vertices);
  for (std::uint32_t& corner : corners) corner = welded[corner];
  const CrackCorners junctions(surface.vertices, std::move(corners), finder.tolerance());

  const auto first = static_cast<std::uint32_t>(network.is_closed.size());
  std::vector<std::vector<Piece::Edge>> shard_edges(shards.size());
  std::size_t next = 0;
  for (const LooseFace& face : faces) {
    std::vector<Piece::Edge> edges;
    for (const std::size_t end = next + face.ends.size(); next < end; next += 2)
      junctions.add_divided(welded[next], welded[next + 1], edges);
    cancel_edges(edges);
    if (edges.empty()) continue;
    const auto [behind, in_front] = face.owners;
    const auto begin = static_cast<std::uint32_t>(surface.edges.size());
    surface.edges.insert(surface.edges.end(), edges.begin(), edges.end());
    surface.faces.push_back({face.normal, begin, static_cast<std::uint32_t>(surface.edges.size()), in_front != kNone});
    network.owners.push_back({first + behind, in_front == kNone ? kNone : first + in_front});
    for (const auto [from, to] : edges) {
      shard_edges[behind].push_back({from, to});
      if (in_front != kNone) shard_edges[in_front].push_back({to, from});
    }
  }
  for (std::vector<Piece::Edge>& edges : shard_edges) {
    const bool has_faces = !edges.empty();
    cancel_edges(edges);
    network.is_closed.push_back(has_faces && edges.empty());
  }
}

}  // namespace kiln
