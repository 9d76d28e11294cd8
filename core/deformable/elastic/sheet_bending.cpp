#include "core/deformable/elastic/sheet_bending.h"

namespace kiln {
namespace {

constexpr double kFlatAngle = 0.05;  // rad; chosen so that a turn of such a patch meets little false stiffness

// The squared frequency of the stiffest bending mode in a sheet of patches, over the trace of one's Hessian and its
// mass. The stencil of a plate on a grid gives it.
constexpr double kTopFrequency = 3.2;

// For turns of the normal at the middle of each side. At a free side it turns so as to leave no moment.
Mat3 side_stiffness(std::span<const Vec3> rest, const Triangle& at, const std::array<std::uint32_t, 3>& hinges) {
  const std::array sides{rest[at[1]] - rest[at[0]], rest[at[2]] - rest[at[1]], rest[at[0]] - rest[at[2]]};
  const double area = area_of(rest, at[0], at[1], at[2]);
  const auto column = [&](int j) {
    const auto entry = [&](int i) {
      const double lengths = length(sides[i]) * length(sides[j]), cosine = dot(sides[i], sides[j]) / lengths;
      return std::abs(cosine) < 1e-6 ? 0 : square(cosine) * lengths / area;
    };
    return Vec3{entry(0), entry(1), entry(2)};
  };
  Mat3 stiffness{column(0), column(1), column(2)};
  for (int side = 0; side < 3; ++side) {
    const Vec3 own = stiffness.column(side);
    if (hinges[side] == kNone && own[side] > 0) stiffness = stiffness - outer(own / own[side], own);
  }
  return stiffness;
}

}  // namespace

SheetBending::SheetBending(std::span<const Vec3> rest, std::span<const Triangle> triangles,
                           std::span<const SheetEdge> edges, const std::vector<bool>& pinned, double stiffness,
                           double mass_per_area, bool rests_flat, double damping_time, bool follows_membrane)
    : patches_(triangles.size()), damping_time_(damping_time) {
  const auto free_area = [&](std::uint32_t triangle) {
    const auto [a, b, c] = triangles[triangle];
    return pinned[a] && pinned[b] && pinned[c] ? 0 : area_of(rest, a, b, c);
  };
  std::vector<Vec3> shares(triangles.size());  // negative where a hinge's angle is that of the triangle's back
  std::vector<Tetrahedron> hinges;
  for (const SheetEdge& edge : edges) {
    if (edge.wings[1] == kNone || edge.wings[0] == edge.wings[1]) continue;
    const double both = free_area(edge.triangles[0]) + free_area(edge.triangles[1]);
    if (both == 0) continue;
    const Tetrahedron points{edge.from, edge.to, edge.wings[0], edge.wings[1]};
    for (const int wing : {0, 1}) {
      const Triangle& at = triangles[edge.triangles[wing]];
      const auto place = [&](std::uint32_t point) -> std::uint8_t { return std::ranges::find(at, point) - at.begin(); };
      const int side = (place(edge.wings[wing]) + 1) % 3;
      Patch& patch = patches_[edge.triangles[wing]];
      patch.hinges[side] = hinges.size();
      patch.points[3 + side] = edge.wings[1 - wing];
      patch.places[side] = {place(edge.from), place(edge.to)};
      patch.places[side][2 + wing] = place(edge.wings[wing]);
      patch.places[side][3 - wing] = 3 + side;
      const double sign = (at[side] == edge.from) == (wing == 0) ? 1 : -1;
      shares[edge.triangles[wing]][side] = sign * free_area(edge.triangles[wing]) / both;
    }
    hinges.push_back(points);
  }
  hinges_ = Hinges(hinges, rest, rests_flat);
  for (std::size_t t = 0; t < triangles.size(); ++t) {
    Patch& patch = patches_[t];
    std::ranges::copy(triangles[t], patch.points.begin());
    patch.mass = mass_per_area * area_of(rest, triangles[t][0], triangles[t][1], triangles[t][2]);
    patch.stiffness =
        diagonal(shares[t] * stiffness) * side_stiffness(rest, triangles[t], patch.hinges) * diagonal(shares[t]);
    patch.is_flat = follows_membrane;
    for (int side = 0; side < 3; ++side) {
      if (patch.hinges[side] == kNone) continue;
      patch.is_flat = patch.is_flat && std::abs(hinges_.rest_angle(patch.hinges[side])) < kFlatAngle;
      for (int other = 0; other < 3; ++other) {
        if (patch.hinges[other] != kNone)
          hinges_.add_stiffness(patch.hinges[side], patch.hinges[other], patch.stiffness.column(side)[other]);
      }
    }
    if (!patch.is_flat) curved_.push_back(t);
  }
  find_flat_hessian(rest, edges);
}

void SheetBending::find_flat_hessian(std::span<const Vec3> rest, std::span<const SheetEdge> edges) {
  const auto for_entries = [&](const Patch& patch, const auto& visit) {
    const auto [a, b, c] = Triangle{patch.points[0], patch.points[1], patch.points[2]};
    const Vec3 normal = cross(rest[b] - rest[a], rest[c] - rest[a]);
    std::array<Vec3, 6> slopes{};  // of the three angles, by point
    for (int side = 0; side < 3; ++side) {
      const std::uint32_t hinge = patch.hinges[side];
      if (hinge == kNone) continue;
      const double sign = dot(hinges_.slopes(hinge)[patch.places[side][2] < 3 ? 2 : 3], normal) < 0 ? -1 : 1;
      const std::array<double, 4> sizes = hinges_.flat_slopes(hinge);
      for (int i = 0; i < 4; ++i) slopes[patch.places[side][i]][side] = sign * sizes[i];
    }
    double trace = 0;
    for (int i = 0; i < 6; ++i) {
      trace += dot(slopes[i], patch.stiffness * slopes[i]);
      for (int j = 0; j < i; ++j) {
        const double value = dot(slopes[i], patch.stiffness * slopes[j]);
        if (value == 0 || patch.points[i] == patch.points[j]) continue;
        visit(patch.points[i], patch.points[j], value);
        visit(patch.points[j], patch.points[i], value);
      }
    }
    top_frequency_squared_ = std::max(top_frequency_squared_, kTopFrequency * trace / patch.mass);
  };
  const auto for_all_entries = [&](const auto& visit) {
    for (const Patch& patch : patches_) {
      if (patch.is_flat) for_entries(patch, visit);
    }
  };
  std::vector<std::pair<std::uint32_t, std::uint32_t>> entries;
  for (const SheetEdge& edge : edges) entries.emplace_back(std::max(edge.from, edge.to), std::min(edge.from, edge.to));
  links_ = SparseRows(rest.size(), std::exchange(entries, {}));
  const auto link_of = [&](std::uint32_t a, std::uint32_t b) { return links_.find(std::max(a, b), std::min(a, b)); };
  for_all_entries([&](std::uint32_t row, std::uint32_t column, double /*value*/) {
    if (link_of(row, column) == kNone) entries.emplace_back(row, column);
  });
  others_ = SparseRows(rest.size(), std::move(entries));
  std::vector<double> values(others_.columns.size());
  own_values_.resize(rest.size());
  link_values_.resize(links_.columns.size());
  for_all_entries([&](std::uint32_t row, std::uint32_t column, double value) {
    if (const std::uint32_t link = link_of(row, column); link == kNone) {
      values[others_.find(row, column)] += value;
    } else if (row > column) {
      link_values_[link] += value;
    }
    own_values_[row] -= value;
  });
  other_values_.assign(values.begin(), values.end());
}

// Along the sheet's edges it joins the blocks of the stretch, which the preconditioner takes in.
void SheetBending::add_flat_hessian(double stiffer, const Terms& terms) const {
  NodeSystem& system = terms.system;
  system.sheet_scalars.push_back({terms.first, others_, other_values_, own_values_, stiffer});
  const std::span<WideMat3> blocks = system.sheet_blocks.back().values;
  parallel_for(blocks.size(), 4 * kNodesInATask, [&](std::size_t link) {
    const double value = link_values_[link] * stiffer;
    blocks[link].x.lanes[0] += value;
    blocks[link].y.lanes[1] += value;
    blocks[link].z.lanes[2] += value;
  });
}

double SheetBending::begin(const DeformableState& state) { return hinges_.begin(state.points); }

void SheetBending::add_hessian(const Patch& patch, double stiffer, double slow, const Terms& terms) const {
  std::array<std::array<Vec3, 6>, 3> slopes{};  // of each side's angle, by point
  double trace = 0;
  for (int side = 0; side < 3; ++side) {
    if (patch.hinges[side] == kNone) continue;
    const std::array<Vec3, 4> own = hinges_.slopes(patch.hinges[side]);
    for (int i = 0; i < 4; ++i) {
      slopes[side][patch.places[side][i]] = own[i];
      trace += patch.stiffness.column(side)[side] * length_squared(own[i]);
    }
  }
  if (kTopFrequency * trace <= slow * patch.mass) return;
  const Mat3 stiffness = patch.stiffness * stiffer;
  for (int j = 0; j < 6; ++j) {
    if (j >= 3 && patch.hinges[j - 3] == kNone) continue;
    const Mat3 moments = Mat3{slopes[0][j], slopes[1][j], slopes[2][j]} * stiffness;
    for (int i = j; i < 3; ++i) {
      terms.add_block(patch.points[i], patch.points[j],
                      Mat3{slopes[0][i], slopes[1][i], slopes[2][i]} * transposed(moments));
    }
    for (int i = std::max(j, 3); i < 6; ++i) {
      if (moments.column(i - 3) == Vec3{}) continue;
      const Mat3 block = outer(slopes[i - 3][i], moments.column(i - 3));
      const bool same = i != j && patch.points[i] == patch.points[j];  // around a point with three triangles
      terms.add_block(patch.points[i], patch.points[j], same ? block + transposed(block) : block);
    }
  }
}

void SheetBending::add_terms(const DeformableState& /*state*/, const Trial& trial, const Terms& terms) const {
  const StrainDamping damping(damping_time_, trial.dt);
  hinges_.add_gradient(trial.points, damping.retained, damping.stiffer, terms.system.gradient.data() + terms.first);
  if (!terms.system.wants_hessian) return;

  // Where inertia outweighs bending, Newton's method does as well without its Hessian.
  const double slow = 0.7 / (damping.stiffer * square(trial.dt));
  const bool is_stiff = top_frequency_squared_ > slow;
  if (is_stiff) add_flat_hessian(damping.stiffer, terms);
  for (const std::uint32_t patch : curved_) add_hessian(patches_[patch], damping.stiffer, slow, terms);
  const int that_matter = is_stiff ? Hinges::kCrushed | Hinges::kFolded : Hinges::kCrushed;
  for (std::uint32_t hinge = 0; hinge < hinges_.size() && curved_.size() < patches_.size(); ++hinge) {
    if ((hinges_.creases(hinge) & that_matter) == 0) continue;
    const std::array<Vec3, 4> slopes = hinges_.slopes(hinge);
    const Tetrahedron points = hinges_.points(hinge);
    for (int i = 0; i < 4; ++i) {
      const Vec3 moment = slopes[i] * (hinges_.stiffness(hinge) * damping.stiffer);
      for (int j = 0; j <= i; ++j) terms.add_block(points[i], points[j], outer(moment, slopes[j]));
    }
  }
}

}  // namespace kiln
