#include "core/mesh/winding.h"

#include <map>
#include <optional>

#include "core/mesh/surface_index.h"
#include "core/mesh/topology.h"

namespace kiln {
namespace {

// Flips the lesser part of each sheet. A sheet ends at edges that have other than two triangles.
void make_neighbours_agree(TriangleMesh& mesh) {
  // Element 2t is triangle t as it is, and 2t + 1 is the same flipped. Elements that agree are in one set.
  DisjointSets sides(2 * mesh.triangles.size());
  for_each_edge(mesh, [&](std::span<const EdgeUse> uses) {
    if (uses.size() != 2) return;
    const std::uint32_t a = 2 * uses[0].triangle, b = 2 * uses[1].triangle + (imbalance(uses) == 0 ? 0 : 1);
    if (sides.root_of(a) == sides.root_of(b ^ 1)) return;  // a Moebius strip must have a seam
    sides.join(a, b);
    sides.join(a ^ 1, b ^ 1);
  });
  std::vector<double> areas(2 * mesh.triangles.size());
  for (std::uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    areas[sides.root_of(2 * t)] += length(area_vector(mesh, mesh.triangles[t]));
  }
  for (std::uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    const std::uint32_t kept = sides.root_of(2 * t), turned = sides.root_of(2 * t + 1);
    if (std::pair(areas[turned], kept) > std::pair(areas[kept], turned)) flip(mesh.triangles[t]);
  }
}

struct Shell {
  std::vector<std::uint32_t> triangles;
  Aabb bounds;
  double volume = 0;  // negative if it faces inward
};

struct Shells {
  std::vector<Shell> all;
  std::vector<std::uint32_t> of_triangle;
};

// Sheets that meet at an edge are one shell, unless they are closed without each other, as two cubes are.
DisjointSets join_sheets(const TriangleMesh& mesh) {
  DisjointSets sets(mesh.triangles.size());
  std::vector<std::vector<EdgeUse>> junctions;
  for_each_edge(mesh, [&](std::span<const EdgeUse> uses) {
    if (uses.size() == 2) sets.join(uses[0].triangle, uses[1].triangle);
    if (uses.size() > 2) junctions.emplace_back(uses.begin(), uses.end());
  });
  for (const std::vector<EdgeUse>& uses : junctions) {
    std::map<std::uint32_t, int> balance;
    for (const EdgeUse& use : uses) balance[sets.root_of(use.triangle)] += use.from < use.to ? 1 : -1;
    std::erase_if(balance, [](const auto& entry) { return entry.second == 0; });
    for (const auto& [sheet, excess] : balance) sets.join(sheet, balance.begin()->first);
  }
  return sets;
}

Shells find_shells(const TriangleMesh& mesh) {
  DisjointSets sets = join_sheets(mesh);
  Shells shells;
  for (std::uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    const std::uint32_t first = sets.root_of(t);
    shells.of_triangle.push_back(first == t ? shells.all.size() : shells.of_triangle[first]);
    if (first == t) shells.all.emplace_back();
    Shell& shell = shells.all[shells.of_triangle[t]];
    const Triangle& triangle = mesh.triangles[t];
    shell.triangles.push_back(t);
    for (const std::uint32_t vertex : triangle) shell.bounds = merged(shell.bounds, mesh.vertices[vertex]);
    const Vec3 arm = mesh.vertices[triangle[0]] - mesh.vertices[mesh.triangles[first][0]];
    shell.volume += dot(arm, area_vector(mesh, triangle)) / 3;
  }
  return shells;
}

// The shells that lie around the whole of one. A few points are tried: a part that pokes out is no cavity.
std::vector<std::uint32_t> shells_around(std::uint32_t inner, const Shells& shells, const TriangleMesh& mesh,
                                         const SurfaceIndex& index) {
  constexpr std::size_t kSamples = 200;  // chosen as a trade between time and missing a part that pokes out
  const Shell& shell = shells.all[inner];
  const double margin = 1e-7 * length(shell.bounds.size());
  std::vector<std::uint32_t> around;
  for (std::size_t i = 0; i < shell.triangles.size(); i += shell.triangles.size() / kSamples + 1) {
    const auto [a, b, c] = mesh.triangles[shell.triangles[i]];
    std::map<std::uint32_t, int> windings;
    index.cast_ray(mesh.vertices[a] * 0.9 + mesh.vertices[b] * 0.06 + mesh.vertices[c] * 0.04,
                   [&](std::uint32_t triangle, int step) { windings[shells.of_triangle[triangle]] += step; });
    if (i == 0) {
      for (const auto& [outer, winding] : windings) {
        if (contains(shells.all[outer].bounds, grown(shell.bounds, margin))) around.push_back(outer);
      }
    }
    std::erase_if(around, [&](std::uint32_t outer) { return windings[outer] == 0; });
    if (around.empty()) break;
  }
  return around;
}

bool shells_cross(const Shells& shells, const SurfaceIndex& index) {
  bool cross = false;
  index.for_each_crossing(
      [&](std::uint32_t a, std::uint32_t b) { cross = cross || shells.of_triangle[a] != shells.of_triangle[b]; });
  return cross;
}

void face_away_from_material(TriangleMesh& mesh, const Shells& shells, Winding& winding) {
  std::vector<bool> is_cavity(shells.all.size());
  if (shells.all.size() > 1) {
    const SurfaceIndex index(mesh);
    std::optional<bool> is_kitbashed;
    for (std::uint32_t shell = 0; shell < shells.all.size(); ++shell) {
      const std::vector<std::uint32_t> around = shells_around(shell, shells, mesh, index);
      if (around.empty()) continue;
      // Where shells are stuck through each other, some end up hidden, and only the winding tells those from cavities.
      if (!is_kitbashed) is_kitbashed = shells_cross(shells, index);
      const std::uint32_t outermost =
          std::ranges::max(around, {}, [&](std::uint32_t s) { return std::abs(shells.all[s].volume); });
      const bool is_wound_alike = shells.all[shell].volume * shells.all[outermost].volume > 0;
      if (*is_kitbashed ? is_wound_alike : around.size() % 2 == 0) continue;
      is_cavity[shell] = true;
      ++winding.cavities;
      if (around.size() == 1 && is_wound_alike) ++winding.cavities_turned;
    }
  }
  winding.was_inside_out = true;
  for (std::uint32_t shell = 0; shell < shells.all.size(); ++shell) {
    if ((shells.all[shell].volume < 0) == is_cavity[shell]) {
      winding.was_inside_out = false;
    } else {
      for (const std::uint32_t triangle : shells.all[shell].triangles) flip(mesh.triangles[triangle]);
    }
  }
}

}  // namespace

Winding mend_winding(TriangleMesh& mesh) {
  const std::vector<Triangle> before = mesh.triangles;
  make_neighbours_agree(mesh);
  const Shells shells = find_shells(mesh);
  Winding winding{.closed = is_closed(mesh), .shells = shells.all.size()};
  if (winding.closed) face_away_from_material(mesh, shells, winding);
  for (std::size_t t = 0; t < before.size(); ++t) winding.flipped += mesh.triangles[t] == before[t] ? 0 : 1;
  return winding;
}

}  // namespace kiln
