#include "core/build/fracture/rough/rough_cracks.h"

#include <numeric>
#include <unordered_map>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/build/fracture/face_triangles.h"
#include "core/build/fracture/rough/crack_shifts.h"
#include "core/build/fracture/rough/fine_faces.h"
#include "core/mesh/surface_index.h"
#include "core/text/text.h"

namespace kiln {
namespace {

// These were chosen by eye.
constexpr double kFirstOctave = 0.36;  // of its spacing, at a roughness of 1
constexpr double kCoarsest = 0.5;      // of the square root of the area of crack for each piece
constexpr double kFibres = 3;          // how much more slender they are than splinters
constexpr double kLedge = 0.4;         // the cosine beyond which a triangle is too steep to be shaded smooth
constexpr double kGrit = 0.5;          // the most that a normal is tilted each way, at a roughness of 1

// Where a shard passes through itself, its shifts are first smoothed, then scaled down, and at last all taken away.
constexpr int kSmoothTries = 4, kLocalTries = 14;
constexpr double kCalming = 0.6;     // what each scaling leaves
constexpr double kCalmedWidths = 3;  // how far around the fault

// Fewer pieces are seen from nearer, and so each gets more.
double usual_triangles(double pieces) { return std::max(20'000 * std::sqrt(pieces), 200 * pieces); }

void check_triangles(double count, const CrackRoughness& roughness, const std::string& fix) {
  if (count + roughness.spent_triangles <= kMostRoughTriangles) return;
  throw InputError("its roughness takes the scene to about " + rounded_text(count + roughness.spent_triangles, 2) +
                   " rough triangles, and the limit is " + number_text(kMostRoughTriangles) + "; " + fix);
}

double crack_area(const Piece& surface) {
  double area = 0;
  for (const Piece::Face& face : surface.faces) area += face.is_cut ? area_of(surface, face) : 0;
  return area;
}

// The triangles that have moved, and those whose bounds touch theirs. Only these can have come to cross.
std::vector<std::uint32_t> near_moved(const TriangleMesh& mesh, const std::vector<bool>& is_moved) {
  const auto box_of = [&](std::size_t i) {
    const auto [a, b, c] = mesh.triangles[i];
    return merged(merged(merged(Aabb{}, mesh.vertices[a]), mesh.vertices[b]), mesh.vertices[c]);
  };
  std::vector<Aabb> boxes;
  for (std::size_t i = 0; i < is_moved.size(); ++i) {
    if (is_moved[i]) boxes.push_back(box_of(i));
  }
  const bool takes_all = 2 * boxes.size() > is_moved.size();  // which is then quicker than choosing
  Bvh tree;
  if (!takes_all) tree.build(boxes);
  std::vector<std::uint32_t> near;
  for (std::uint32_t i = 0; i < is_moved.size(); ++i) {
    bool is_near = takes_all || is_moved[i];
    const Aabb own = box_of(i);
    tree.query([&](const Aabb& box) { return !is_near && overlaps(box, own); }, [&](std::uint32_t) { is_near = true; });
    if (is_near) near.push_back(i);
  }
  return near;
}

// It works in the space that is squeezed along the grain.
class Roughener {
 public:
  Roughener(CrackNetwork network, double width)
      : network_(std::move(network)),
        width_(width),
        triangles_(divide_cut_faces(network_.surface, width)),
        flat_(network_.surface.vertices),
        faces_of_(network_.is_closed.size()) {
    // A shard lists its old faces first.
    for (const bool is_cut : {false, true}) {
      for (std::uint32_t face = 0; face < triangles_.size(); ++face) {
        if (network_.surface.faces[face].is_cut != is_cut) continue;
        faces_of_[network_.owners[face].behind].push_back(face);
        if (is_cut) faces_of_[network_.owners[face].in_front].push_back(face);
      }
    }
    parallel_for(faces_of_.size(), 4, [&](std::size_t shard) { cover_old_faces(shard); });
  }

  // A shard that is all flat has no faults, and each is flattened after so many tries, so this ends.
  void displace(const CrackNoise& noise) {
    CrackShifts shifts(network_, triangles_, noise);
    std::vector<int> tries(faces_of_.size());
    std::vector<std::uint32_t> changed(flat_.size());
    std::iota(changed.begin(), changed.end(), 0);
    while (!changed.empty()) {
      std::vector<bool> has_moved(flat_.size());
      for (const std::uint32_t vertex : changed) {
        network_.surface.vertices[vertex] = flat_[vertex] + shifts[vertex];
        has_moved[vertex] = true;
      }
      std::vector<std::vector<std::uint32_t>> faults(faces_of_.size());
      parallel_for(faults.size(), 1, [&](std::size_t shard) { faults[shard] = faults_of(shard, has_moved); });
      std::vector<std::uint32_t> smoothed, calmed, flattened;
      for (std::size_t shard = 0; shard < faults.size(); ++shard) {
        if (faults[shard].empty()) continue;
        const auto is_shifted = [&](std::uint32_t vertex) { return shifts[vertex] != Vec3{}; };
        if (std::ranges::none_of(faults[shard], is_shifted)) continue;  // the source had that fault
        if (++tries[shard] <= kLocalTries) {
          std::vector<std::uint32_t>& list = tries[shard] <= kSmoothTries ? smoothed : calmed;
          list.insert(list.end(), faults[shard].begin(), faults[shard].end());
        } else {
          for (const std::uint32_t face : faces_of_[shard]) {
            for (const Triangle& t : triangles_[face]) flattened.insert(flattened.end(), t.begin(), t.end());
          }
        }
      }
      changed.clear();
      shifts.smooth(smoothed, kCalmedWidths * width_, changed);
      shifts.scale(calmed, kCalming, kCalmedWidths * width_, changed);
      shifts.scale(flattened, 0, kCalmedWidths * width_, changed);
    }
  }

  // Random tilts of the normals stand for the octaves that are finer than the triangles.
  RoughShard finished(std::size_t shard, const WoodGrain& grain, double tilt, std::uint64_t seed) const {
    if (!network_.is_closed[shard]) return {};
    std::vector<std::uint32_t> sources;
    RoughShard rough{solid_of(shard, sources)};
    TriangleMesh& mesh = rough.solid.mesh;
    for (Vec3& vertex : mesh.vertices) vertex = grain.stretch() * vertex;
    // Each crack is shaded as one smooth surface, with a crease where it meets another, or has a ledge.
    std::vector<Vec3> sums(mesh.vertices.size());
    std::size_t next = mesh.triangles.size() - rough.solid.cut_triangles;
    for (const std::uint32_t face : faces_of_[shard]) {
      if (!network_.surface.faces[face].is_cut) continue;
      const double side = network_.owners[face].behind == shard ? 1 : -1;
      const Vec3 facing = normalized(grain.squeeze() * network_.surface.faces[face].normal) * side;
      const auto normal_at = [&](std::uint32_t vertex) {
        RandomStream random(seed, sources[vertex]);
        const Vec3 grit{random.between(-tilt, tilt), random.between(-tilt, tilt), random.between(-tilt, tilt)};
        const Vec3 smooth = normalized_or(sums[vertex], facing);
        return normalized(smooth + reject(grain.squeeze() * grit, smooth) * side);
      };
      const std::span own = std::span(mesh.triangles).subspan(next, triangles_[face].size());
      next += own.size();
      rough.facings.insert(rough.facings.end(), own.size(), facing);
      for (const Triangle& triangle : own) {
        for (const std::uint32_t vertex : triangle) sums[vertex] += area_vector(mesh, triangle);
      }
      for (const Triangle& triangle : own) {
        const Vec3 square_on = normalized_or(area_vector(mesh, triangle), facing);
        for (const std::uint32_t vertex : triangle) {
          const Vec3 normal = normal_at(vertex);
          rough.normals.push_back(dot(normal, square_on) > kLedge ? normal : square_on);
        }
      }
      for (const Triangle& triangle : own) {
        for (const std::uint32_t vertex : triangle) sums[vertex] = {};
      }
    }
    return rough;
  }

 private:
  // They need no vertices within them, only triangles that fit their new outline.
  void cover_old_faces(std::size_t shard) {
    for (const std::uint32_t face : faces_of_[shard]) {
      if (network_.surface.faces[face].is_cut) break;
      triangles_[face].clear();
      triangulate_face(network_.surface, network_.surface.faces[face], triangles_[face]);
    }
  }

  // `sources` gets the network's number for each of its vertices.
  SolidComponent solid_of(std::size_t shard, std::vector<std::uint32_t>& sources) const {
    SolidComponent solid;
    std::unordered_map<std::uint32_t, std::uint32_t> numbers;
    for (const std::uint32_t face : faces_of_[shard]) {
      for (Triangle triangle : triangles_[face]) {
        if (network_.owners[face].behind != shard) std::swap(triangle[1], triangle[2]);
        for (std::uint32_t& vertex : triangle) {
          const auto [entry, is_new] = numbers.try_emplace(vertex, sources.size());
          if (is_new) sources.push_back(vertex);
          vertex = entry->second;
        }
        solid.mesh.triangles.push_back(triangle);
        solid.faces.push_back(face);
      }
      if (network_.surface.faces[face].is_cut) solid.cut_triangles += triangles_[face].size();
    }
    for (const std::uint32_t source : sources) solid.mesh.vertices.push_back(network_.surface.vertices[source]);
    return solid;
  }

  // The ends of the edges at which an outline crosses itself, or else all of its vertices.
  void add_tangle(const Piece::Face& face, std::vector<std::uint32_t>& faults) const {
    const std::vector<Vec3>& points = network_.surface.vertices;
    const auto straddles = [&](const Piece::Edge& edge, const Piece::Edge& line) {
      const Vec3 across = cross(face.normal, points[line.to] - points[line.from]);
      const auto side = [&](std::uint32_t end) {
        return end == line.to ? 0 : dot(across, points[end] - points[line.from]);
      };
      return side(edge.from) * side(edge.to) < 0;
    };
    const std::size_t before = faults.size();
    const std::span<const Piece::Edge> edges = network_.surface.edges_of(face);
    for (const Piece::Edge& edge : edges) {
      const auto crosses = [&](const Piece::Edge& other) { return straddles(edge, other) && straddles(other, edge); };
      if (std::ranges::any_of(edges, crosses)) faults.insert(faults.end(), {edge.from, edge.to});
    }
    if (faults.size() > before) return;
    for (const Piece::Edge& edge : edges) faults.push_back(edge.from);
  }

  // The vertices at which a shard folds over or passes through itself, if any of its own have moved.
  std::vector<std::uint32_t> faults_of(std::size_t shard, const std::vector<bool>& has_moved) {
    const auto is_moved = [&](const Triangle& t) { return has_moved[t[0]] || has_moved[t[1]] || has_moved[t[2]]; };
    const auto has_changed = [&](std::uint32_t face) { return std::ranges::any_of(triangles_[face], is_moved); };
    if (!network_.is_closed[shard] || std::ranges::none_of(faces_of_[shard], has_changed)) return {};
    cover_old_faces(shard);
    std::vector<std::uint32_t> sources, faults;
    const SolidComponent solid = solid_of(shard, sources);
    const TriangleMesh& mesh = solid.mesh;
    if (enclosed_mass_properties(mesh).volume <= 0) return sources;

    const std::size_t old_triangles = mesh.triangles.size() - solid.cut_triangles;
    const double no_area = 1e-14 * length_squared(bounds_of(mesh.vertices).size());
    std::uint32_t tangled = kNone;
    for (std::size_t i = 0; i < old_triangles; ++i) {
      const Piece::Face& face = network_.surface.faces[solid.faces[i]];
      if (solid.faces[i] == tangled || dot(area_vector(mesh, mesh.triangles[i]), face.normal) >= -no_area) continue;
      tangled = solid.faces[i];
      add_tangle(face, faults);
    }
    std::vector<bool> moved;
    for (const auto& [a, b, c] : mesh.triangles) moved.push_back(is_moved({sources[a], sources[b], sources[c]}));
    const std::vector<std::uint32_t> near = near_moved(mesh, moved);
    TriangleMesh suspects{mesh.vertices};
    for (const std::uint32_t triangle : near) suspects.triangles.push_back(mesh.triangles[triangle]);
    SurfaceIndex(suspects).for_each_crossing([&](std::uint32_t a, std::uint32_t b) {
      for (const std::uint32_t triangle : {near[a], near[b]}) {
        if (triangle < old_triangles) continue;
        for (const std::uint32_t vertex : mesh.triangles[triangle]) faults.push_back(sources[vertex]);
      }
    });
    return faults;
  }

  CrackNetwork network_;
  double width_;
  std::vector<std::vector<Triangle>> triangles_;      // by face
  std::vector<Vec3> flat_;                            // the vertices before they were shifted
  std::vector<std::vector<std::uint32_t>> faces_of_;  // by shard
};

}  // namespace

void check_rough_pieces(std::uint32_t pieces, const CrackRoughness& roughness) {
  if (roughness.amount > 0 && !roughness.detail)
    check_triangles(usual_triangles(pieces), roughness, R"(use fewer pieces, or give a coarse "detail")");
}

std::vector<RoughShard> roughen(CrackNetwork network, const CrackRoughness& roughness,
                                const std::optional<WoodGrain>& wood, std::uint64_t seed) {
  const WoodGrain grain = wood ? WoodGrain{wood->direction, kFibres * wood->elongation} : WoodGrain{};
  std::vector<RoughShard> shards(network.is_closed.size());
  Piece& surface = network.surface;
  for (Vec3& vertex : surface.vertices) vertex = grain.squeeze() * vertex;
  for (Piece::Face& face : surface.faces) face.normal = normalized(grain.stretch() * face.normal);
  const auto pieces = static_cast<double>(shards.size());
  const double area = crack_area(surface);
  if (area <= 0) return shards;
  const double width = roughness.detail.value_or(width_for_triangles(surface, usual_triangles(pieces)));
  check_triangles(triangles_of_width(surface, width), roughness,
                  R"(use fewer pieces, or a "detail" that is coarser than )" + rounded_text(width, 2));

  Roughener roughener(std::move(network), width);
  roughener.displace({seed, kCoarsest * std::sqrt(area / pieces), 0.75 * width, kFirstOctave * roughness.amount});
  parallel_for(shards.size(), 1, [&](std::size_t shard) {
    shards[shard] = roughener.finished(shard, grain, kGrit * roughness.amount, seed);
  });
  return shards;
}

}  // namespace kiln
