#include "core/mesh/tetrahedra/carving.h"

#include <map>

namespace kiln {
namespace {

constexpr int kProbes = 20;  // in a tetrahedron: the ways to choose three of its corners, with repeats

// How many of an even spread of points in it are in the solid.
int probes_inside(const TetrahedronCorners& p, const SurfaceIndex& solid) {
  int count = 0;
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j <= i; ++j) {
      for (int k = 0; k <= j; ++k)
        count += solid.encloses((p[i] + p[j] + p[k]) * 0.22 + (p[0] + p[1] + p[2] + p[3]) * 0.085) ? 1 : 0;
    }
  }
  return count;
}

class Carver {
 public:
  Carver(const Lattice& lattice, const SurfaceIndex& solid)
      : lattice_(lattice), solid_(solid), inside_(5 * std::size_t{lattice.cells()}), kept_(inside_.size()) {
    const double reach = length(lattice.cell()) / 2;
    for (std::uint32_t first = 0; first < inside_.size(); first += 5) {
      const Vec3 centre = bounds_of(lattice.corners(first)).centre();
      const bool is_cut = solid.distance(centre, 1.01 * reach) < reach;
      const int whole = !is_cut && solid.encloses(centre) ? kProbes : 0;
      for (std::uint32_t index = first; index < first + 5; ++index) {
        inside_[index] = is_cut ? probes_inside(lattice.corners(index), solid) : whole;
        kept_[index] = 2 * inside_[index] > kProbes;
      }
    }
  }

  // Where the solid is not much thicker than a cell, keeps what lies half way through it.
  void keep_if_thin(const SurfaceSample& sample) {
    constexpr int kSteps = 5;  // quarters of a cell
    const Vec3 step = sample.normal * (-0.25 * max_component(lattice_.cell()));
    int depth = 0;
    while (depth < kSteps && solid_.encloses(sample.point + step * (depth + 1))) ++depth;
    if (depth < kSteps)
      kept_[lattice_.tetrahedron_at(sample.point + step * (depth > 0 ? depth / 2.0 + 0.25 : 0.01))] = true;
  }

  // Adds the fullest tetrahedron at each pinched point, until there is none.
  void fill_pinches() {
    for (bool changed = true; changed;) {
      changed = false;
      for (const std::uint32_t point : pinched_points()) {
        if (!is_pinched(point)) continue;
        std::vector<std::uint32_t> absent = lattice_.tetrahedra_around(point);
        std::erase_if(absent, [&](std::uint32_t index) { return kept_[index]; });
        const auto merit = [&](std::uint32_t index) {
          return std::pair(kept_neighbours(index, point), inside_[index]);
        };
        kept_[std::ranges::max(absent, {}, merit)] = changed = true;
      }
    }
  }

  SolidMesh mesh() const {
    SolidMesh mesh{.tetrahedra = kept_tetrahedra()};
    for (const std::uint32_t point : renumber_points(mesh.tetrahedra)) mesh.points.push_back(lattice_.position(point));
    for (std::uint32_t index = 0; index < inside_.size(); ++index) {
      if (inside_[index] > 0) mesh.wanted_volume += volume_of(lattice_.corners(index)) * inside_[index] / kProbes;
      if (kept_[index]) mesh.cells.push_back(index / 5);
    }
    return mesh;
  }

 private:
  std::vector<Tetrahedron> kept_tetrahedra() const {
    std::vector<Tetrahedron> kept;
    for (std::uint32_t index = 0; index < kept_.size(); ++index) {
      if (kept_[index]) kept.push_back(lattice_.tetrahedron(index));
    }
    return kept;
  }

  std::vector<Tetrahedron> kept_around(std::uint32_t point) const {
    std::vector<Tetrahedron> kept;
    for (const std::uint32_t index : lattice_.tetrahedra_around(point)) {
      if (kept_[index]) kept.push_back(lattice_.tetrahedron(index));
    }
    return kept;
  }

  // Those at the point that share a face with it.
  std::ptrdiff_t kept_neighbours(std::uint32_t index, std::uint32_t point) const {
    const Tetrahedron own = lattice_.tetrahedron(index);
    const auto is_own = [&](std::uint32_t corner) { return std::ranges::count(own, corner) > 0; };
    return std::ranges::count_if(kept_around(point),
                                 [&](const Tetrahedron& other) { return std::ranges::count_if(other, is_own) == 3; });
  }

  // Whether the outer faces at the point fail to make one fan.
  bool is_pinched(std::uint32_t point) const {
    std::map<std::uint32_t, std::uint32_t> next;
    for (const Triangle& face : boundary_of(kept_around(point))) {
      const auto at = std::ranges::find(face, point) - face.begin();
      if (at < 3 && !next.emplace(face[(at + 1) % 3], face[(at + 2) % 3]).second) return true;
    }
    if (next.empty()) return false;
    std::size_t steps = 1;
    for (std::uint32_t at = next.begin()->second; at != next.begin()->first; at = next.at(at)) ++steps;
    return steps < next.size();
  }

  std::vector<std::uint32_t> pinched_points() const {
    std::vector<std::uint32_t> points;
    for (const Triangle& face : boundary_of(kept_tetrahedra())) points.insert(points.end(), face.begin(), face.end());
    std::ranges::sort(points);
    points.erase(std::unique(points.begin(), points.end()), points.end());
    std::erase_if(points, [&](std::uint32_t point) { return !is_pinched(point); });
    return points;
  }

  const Lattice& lattice_;
  const SurfaceIndex& solid_;
  std::vector<std::uint8_t> inside_;  // by tetrahedron: so many of its probes
  std::vector<bool> kept_;
};

}  // namespace

SolidMesh carve(const Lattice& lattice, const SurfaceIndex& solid, std::span<const SurfaceSample> samples) {
  Carver carver(lattice, solid);
  for (const SurfaceSample& sample : samples) carver.keep_if_thin(sample);
  carver.fill_pinches();
  return carver.mesh();
}

}  // namespace kiln
