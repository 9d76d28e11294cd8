#include "core/peridynamics/fragments.h"

#include <map>
#include <numeric>
#include <queue>

#include "core/base/disjoint_sets.h"
#include "core/base/random.h"

namespace kiln::peridynamics {
namespace {

// A point beside a crack has lost over a third of its bonds, and one that is a spacing further in about a tenth.
constexpr double kSoundDamage = 0.15;
// Two regions are one piece if this share of the short bonds between them is whole. A few bonds hold nothing together.
constexpr double kHoldingShare = 0.4;

// Joins regions of points, those first whose common border is most whole: average-linkage clustering.
class Regions {
 public:
  explicit Regions(const BrittleSolid& solid);

  void join_while_held();
  void lump_smaller_than(std::size_t points);
  std::size_t count() const { return borders_.size(); }
  std::vector<std::uint32_t> labels();

 private:
  struct Border {
    std::uint32_t whole = 0, all = 0;

    double share() const { return 1.0 * whole / all; }
  };

  // Returns the region that is left, and calls changed(it, neighbour) for each border that has changed.
  template <class Changed>
  std::uint32_t join(std::uint32_t a, std::uint32_t b, const Changed& changed);

  DisjointSets sets_;
  std::vector<std::uint32_t> sizes_;                                  // by region, which goes by one of its points
  std::map<std::uint32_t, std::map<std::uint32_t, Border>> borders_;  // by region and neighbour
};

Regions::Regions(const BrittleSolid& solid) : sets_(solid.lattice().size()), sizes_(solid.lattice().size()) {
  const Lattice& lattice = solid.lattice();
  const auto for_bonds_within = [&](double reach, const auto& visit) {
    for (std::size_t k = kBonds / 2; k < kBonds; ++k) {  // the others are these from their other ends
      if (stencil().bonds[k].length > reach) continue;
      for (std::uint32_t point = 0; point < lattice.size(); ++point) {
        const std::uint32_t other = lattice.neighbour(point, stencil().bonds[k].step);
        if (other != kNone) visit(point, other, solid.is_whole(point, k));
      }
    }
  };
  std::vector<bool> is_sound(lattice.size());
  for (std::uint32_t point = 0; point < lattice.size(); ++point) is_sound[point] = solid.damage(point) < kSoundDamage;
  for_bonds_within(1, [&](std::uint32_t a, std::uint32_t b, bool is_whole) {
    if (is_whole && is_sound[a] && is_sound[b]) sets_.join(a, b);
  });
  for (std::uint32_t point = 0; point < lattice.size(); ++point) {
    if (sizes_[sets_.root_of(point)]++ == 0) borders_[sets_.root_of(point)];
  }
  for_bonds_within(1.8, [&](std::uint32_t first, std::uint32_t second, bool is_whole) {
    const std::uint32_t a = sets_.root_of(first), b = sets_.root_of(second);
    if (a == b) return;
    Border& border = borders_[a][b];
    border = {border.whole + (is_whole ? 1 : 0), border.all + 1};
    borders_[b][a] = border;
  });
}

template <class Changed>
std::uint32_t Regions::join(std::uint32_t a, std::uint32_t b, const Changed& changed) {
  if (borders_[a].size() < borders_[b].size()) std::swap(a, b);
  sets_.join(a, b);
  sizes_[a] += sizes_[b];
  std::map<std::uint32_t, Border>& kept = borders_[a];
  kept.erase(b);
  for (const auto& [other, border] : borders_[b]) {
    if (other == a) continue;
    Border& sum = kept[other];
    sum = {sum.whole + border.whole, sum.all + border.all};
    borders_[other].erase(b);
    borders_[other][a] = sum;
    changed(a, other);
  }
  borders_.erase(b);
  return a;
}

void Regions::join_while_held() {
  // One whole bond says less than many, so a border counts as if it had a broken one more.
  const auto trust = [](const Border& border) { return border.whole / (border.all + 1.0); };
  std::priority_queue<std::tuple<double, std::uint32_t, std::uint32_t>> queue;
  const auto offer = [&](std::uint32_t a, std::uint32_t b) {
    const Border& border = borders_[a][b];
    if (border.share() > kHoldingShare) queue.emplace(trust(border), a, b);
  };
  for (const auto& [region, borders] : borders_) {
    for (const auto& [other, border] : borders) {
      if (region < other) offer(region, other);
    }
  }
  while (!queue.empty()) {
    const auto [offered, a, b] = queue.top();
    queue.pop();
    if (borders_.contains(a) && borders_.contains(b) && trust(borders_[a][b]) == offered) join(a, b, offer);
  }
}

// The smallest go first, each to the neighbour that it is most a part of. Crushed points so gather into grains.
void Regions::lump_smaller_than(std::size_t points) {
  using Entry = std::tuple<std::uint32_t, std::uint64_t, std::uint32_t>;  // its size, a random rank, and the region
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  const auto offer = [&](std::uint32_t region) {
    if (sizes_[region] < points) queue.emplace(sizes_[region], scramble(region), region);
  };
  for (const auto& [region, borders] : borders_) offer(region);
  while (!queue.empty()) {
    const auto [size, rank, region] = queue.top();
    queue.pop();
    if (!borders_.contains(region) || sizes_[region] != size || borders_[region].empty()) continue;
    const auto pull = [&](const std::pair<const std::uint32_t, Border>& entry) {
      return entry.second.whole + (sizes_[entry.first] < points ? 1.0 : 0.25) * entry.second.all;
    };
    offer(join(region, std::ranges::max_element(borders_[region], {}, pull)->first, [](auto, auto) {}));
  }
}

std::vector<std::uint32_t> Regions::labels() {
  std::vector<std::uint32_t> order, label_of_root(sizes_.size()), labels(sizes_.size());
  for (const auto& [region, borders] : borders_) order.push_back(region);
  std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t region) { return sizes_[region]; });
  for (std::uint32_t label = 0; label < order.size(); ++label) label_of_root[sets_.root_of(order[label])] = label;
  for (std::uint32_t point = 0; point < labels.size(); ++point) labels[point] = label_of_root[sets_.root_of(point)];
  return labels;
}

constexpr std::array<Cell, 3> kAxisSteps{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

// Calls visit(point) for the point itself, and those within `reach` spacings.
template <class Visit>
void for_points_near(const Lattice& lattice, std::uint32_t point, double reach, const Visit& visit) {
  visit(point);
  for (const Bond& bond : stencil().bonds) {
    const std::uint32_t other = bond.length <= reach ? lattice.neighbour(point, bond.step) : kNone;
    if (other != kNone) visit(other);
  }
}

// The faces of the lattice's cells add up to the area vector of the surface that they stand for. Where that surface
// bends too much, the fit is made over less of it.
CrackPatch fitted_patch(const Lattice& lattice, std::span<const std::uint32_t> labels, std::uint32_t point,
                        CrackPatch patch) {
  constexpr double kLeastFlatness = 0.55;  // just under that of a plane at the lattice's worst slant
  for (const double reach : {3.0, 1.8}) {
    Vec3 area, offsets;
    double faces = 0;
    for_points_near(lattice, point, reach, [&](std::uint32_t near) {
      for (int axis = 0; axis < 3; ++axis) {
        const std::uint32_t next = lattice.neighbour(near, kAxisSteps[axis]);
        if (next == kNone || std::minmax(labels[near], labels[next]) != std::minmax(patch.a, patch.b)) continue;
        area[axis] += labels[near] == patch.a ? 1 : -1;
        offsets += (lattice.position(near) + lattice.position(next)) / 2 - patch.centre;
        ++faces;
      }
    });
    if (length(area) < kLeastFlatness * faces) continue;
    patch.normal = normalized(area);
    patch.centre += patch.normal * (dot(offsets, patch.normal) / faces);
    break;
  }
  return patch;
}

}  // namespace

std::vector<std::uint32_t> label_pieces(const BrittleSolid& solid, std::size_t fewest_points, std::size_t most_pieces) {
  Regions regions(solid);
  regions.join_while_held();
  regions.lump_smaller_than(fewest_points);
  while (regions.count() > most_pieces && fewest_points < solid.lattice().size())
    regions.lump_smaller_than(fewest_points += fewest_points / 4 + 1);
  return regions.labels();
}

std::vector<CrackPatch> crack_patches(const Lattice& lattice, std::span<const std::uint32_t> labels) {
  const double least_distance = 1.4 * lattice.spacing();
  std::vector<CrackPatch> patches;
  std::multimap<std::uint32_t, Vec3> centres;  // by the point beside which each was found
  for (std::uint32_t point = 0; point < lattice.size(); ++point) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::uint32_t next = lattice.neighbour(point, kAxisSteps[axis]);
      if (next == kNone || labels[next] == labels[point]) continue;
      const Vec3 middle = (lattice.position(point) + lattice.position(next)) / 2;
      const CrackPatch patch =
          fitted_patch(lattice, labels, point, {middle, kIdentity.column(axis), labels[point], labels[next]});
      bool is_crowded = false;
      for_points_near(lattice, point, 2.5, [&](std::uint32_t near) {
        for (auto [entry, end] = centres.equal_range(near); entry != end; ++entry)
          is_crowded = is_crowded || length(entry->second - patch.centre) < least_distance;
      });
      if (is_crowded) continue;
      centres.emplace(point, patch.centre);
      patches.push_back(patch);
    }
  }
  return patches;
}

std::vector<std::uint32_t> points_lining_cracks(const Lattice& lattice, std::span<const std::uint32_t> labels) {
  std::vector<std::uint32_t> lining;
  std::vector<bool> is_covered(lattice.size());
  for (std::uint32_t point = 0; point < lattice.size(); ++point) {
    const auto has_stranger_within = [&](double reach) {
      bool found = false;
      for_points_near(lattice, point, reach,
                      [&](std::uint32_t near) { found = found || labels[near] != labels[point]; });
      return found;
    };
    if (is_covered[point] || !has_stranger_within(kHorizon) || has_stranger_within(2)) continue;
    lining.push_back(point);
    for_points_near(lattice, point, kHorizon, [&](std::uint32_t near) { is_covered[near] = true; });
  }
  return lining;
}

}  // namespace kiln::peridynamics
