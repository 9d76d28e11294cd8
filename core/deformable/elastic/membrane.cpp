#include "core/deformable/elastic/membrane.h"

namespace kiln {

Threads::Threads(std::span<const Vec3> rest, const Triangle& triangle, const Vec3& warp) : points(triangle) {
  const Vec3 first = rest[points[1]] - rest[points[0]], second = rest[points[2]] - rest[points[0]];
  const Vec3 normal = normalized(cross(first, second)), shadow = reject(warp, normal);
  const Vec3 u = normalized(length_squared(shadow) > 1e-6 * length_squared(warp) ? shadow : first);
  const Vec3 v = cross(normal, u);
  area = length(cross(first, second)) / 2;
  warp_weights = Vec3{dot(first - second, v), dot(second, v), -dot(first, v)} / (2 * area);
  weft_weights = Vec3{dot(second - first, u), -dot(second, u), dot(first, u)} / (2 * area);
}

// The warp and the weft of a pack.
struct Membrane::Woven {
  LaneVec3 warp, weft;

  KILN_INLINE static Woven of(const Pack& pack, std::span<const Vec3> x) {
    const LaneVec3 origin = gathered(x, pack.points[0]);
    const LaneVec3 first = gathered(x, pack.points[1]) - origin, second = gathered(x, pack.points[2]) - origin;
    return {first * pack.warp_weights[1] + second * pack.warp_weights[2],
            first * pack.weft_weights[1] + second * pack.weft_weights[2]};
  }

  KILN_INLINE static Lanes length_of(const LaneVec3& v) { return max(roots(dot(v, v)), 1e-9); }
  KILN_INLINE LaneVec3 strain() const { return {length_of(warp) + -1, length_of(weft) + -1, dot(warp, weft)}; }

  // Linearised about the previous iterate, from which they have changed by this much; see Elastic.
  KILN_INLINE LaneVec3 predicted_strain(const Woven& change) const {
    const LaneVec3 old_warp = warp - change.warp, old_weft = weft - change.weft;
    return {dot(warp, old_warp) / length_of(old_warp) + -1, dot(weft, old_weft) / length_of(old_weft) + -1,
            dot(warp, weft) - dot(change.warp, change.weft)};
  }
};

Membrane::Membrane(const Cloth& cloth, std::span<const Vec3> rest, std::span<const Triangle> triangles,
                   double damping_time)
    : packs_(chunk_count(triangles.size(), 4)),
      own_blocks_(rest.size()),
      stiffness_{cloth.stretch_stiffness, cloth.stretch_stiffness, cloth.shear_stiffness},
      damping_time_(damping_time) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> entries;
  for (const auto& [a, b, c] : triangles) {
    for (const auto& [low, high] : {std::minmax(a, b), std::minmax(b, c), std::minmax(c, a)})
      entries.emplace_back(high, low);
  }
  links_ = SparseRows(rest.size(), std::move(entries));
  link_blocks_.resize(links_.columns.size());
  for (std::size_t t = 0; t < 4 * packs_.size(); ++t) {
    Triangle at = triangles[std::min(t, triangles.size() - 1)];
    std::ranges::sort(at);
    const Threads threads(rest, at, cloth.warp);
    Pack& pack = packs_[t / 4];
    pack.area.lanes[t % 4] = t < triangles.size() ? threads.area : 0;
    for (int k = 0; k < 3; ++k) {
      pack.points[k][t % 4] = at[k];
      pack.links[k][t % 4] = links_.find(at[k == 0 ? 1 : 2], at[k == 2 ? 1 : 0]);
      pack.warp_weights[k].lanes[t % 4] = threads.warp_weights[k];
      pack.weft_weights[k].lanes[t % 4] = threads.weft_weights[k];
    }
  }
  chunks_ = ColouredChunks(packs_, rest.size());
}

KILN_HOT double Membrane::begin_packs(std::size_t begin, std::size_t end, std::span<const Vec3> points) {
  Lanes energy;
  for (Pack& pack : std::span(packs_).subspan(begin, end - begin)) {
    const auto [warp, weft, shear] = pack.start_strain = Woven::of(pack, points).strain();
    energy += pack.area * (warp * warp * stiffness_.x + weft * weft * stiffness_.y + shear * shear * stiffness_.z);
  }
  return sum_of_four(energy) / 2;
}

double Membrane::begin(const DeformableState& state) {
  return sum_over_packs(packs_.size(),
                        [&](std::size_t begin, std::size_t end) { return begin_packs(begin, end, state.points); });
}

// The geometric stiffness: a thread in tension resists a push from the side, and so does the diagonal that shear
// stretches.
KILN_INLINE void Membrane::add_hessian(const Pack& pack, const Woven& now, const LaneVec3& stiffness,
                                       const LaneVec3& tension) const {
  const auto &u = pack.warp_weights, &v = pack.weft_weights;
  const Lanes warp_length = Woven::length_of(now.warp), weft_length = Woven::length_of(now.weft);
  const Lanes warp_taut = abs(tension.x) / max(warp_length, 1), weft_taut = abs(tension.y) / max(weft_length, 1);
  const Lanes along_warp = max(stiffness.x - warp_taut, 0) / (warp_length * warp_length);
  const Lanes along_weft = max(stiffness.y - weft_taut, 0) / (weft_length * weft_length);
  const auto bias = [&](int i) { return where_less(tension.z, Lanes{}, u[i] - v[i], u[i] + v[i]); };
#pragma GCC unroll 3
  for (int j = 0; j < 3; ++j) {
    const LaneVec3 shear = (now.weft * u[j] + now.warp * v[j]) * stiffness.z;
    const LaneVec3 warp = now.warp * (along_warp * u[j]), weft = now.weft * (along_weft * v[j]);
#pragma GCC unroll 3
    for (int i = j; i < 3; ++i) {
      // The block is warp p' + weft q' + taut I.
      const LaneVec3 p = warp * u[i] + shear * v[i], q = weft * v[i] + shear * u[i];
      const Lanes taut = warp_taut * u[i] * u[j] + weft_taut * v[i] * v[j] + abs(tension.z) * bias(i) * bias(j) * 0.5;
      LaneVec3 x = now.warp * p.x + now.weft * q.x, y = now.warp * p.y + now.weft * q.y;
      LaneVec3 z = now.warp * p.z + now.weft * q.z;
      x.x += taut;
      y.y += taut;
      z.z += taut;
      WideMat3* const blocks = (i == j ? own_blocks_ : link_blocks_).data();
      const LaneIndices& at = i == j ? pack.points[i] : pack.links[i + j - 1];
      for_each_lane(x, [&](int lane, const Wide3& column) { blocks[at[lane]].x += column; });
      for_each_lane(y, [&](int lane, const Wide3& column) { blocks[at[lane]].y += column; });
      for_each_lane(z, [&](int lane, const Wide3& column) { blocks[at[lane]].z += column; });
    }
  }
}

KILN_HOT void Membrane::add_packs(std::size_t begin, std::size_t end, const Trial& trial, const Terms& terms) const {
  const StrainDamping damping(damping_time_, trial.dt);
  Vec3* const gradient = terms.system.gradient.data() + terms.first;
  for (const Pack& pack : std::span(packs_).subspan(begin, end - begin)) {
    const Woven now = Woven::of(pack, trial.points);
    const Lanes area = pack.area * damping.stiffer;
    const LaneVec3 stiffness{area * stiffness_.x, area * stiffness_.y, area * stiffness_.z};
    const auto stress_of = [&](const LaneVec3& strain) {
      const LaneVec3 beyond = strain - pack.start_strain * in_all_lanes(damping.retained);
      return LaneVec3{stiffness.x * beyond.x, stiffness.y * beyond.y, stiffness.z * beyond.z};
    };
    const LaneVec3 stress = stress_of(now.strain());
    const LaneVec3 on_warp = now.warp * (stress.x / Woven::length_of(now.warp)) + now.weft * stress.z;
    const LaneVec3 on_weft = now.weft * (stress.y / Woven::length_of(now.weft)) + now.warp * stress.z;
    for (int i = 0; i < 3; ++i)
      scatter_add(gradient, pack.points[i], on_warp * pack.warp_weights[i] + on_weft * pack.weft_weights[i]);
    if (!terms.system.wants_hessian) continue;
    LaneVec3 predicted = pack.start_strain;
    if (!trial.earlier.empty()) {
      const Woven moved = Woven::of(pack, trial.moves), earlier = Woven::of(pack, trial.earlier);
      predicted = now.predicted_strain({moved.warp - earlier.warp, moved.weft - earlier.weft});
    }
    add_hessian(pack, now, stiffness, stress_of(predicted));
  }
}

void Membrane::add_terms(const DeformableState& /*state*/, const Trial& trial, const Terms& terms) const {
  if (terms.system.wants_hessian) {
    parallel_chunks(own_blocks_.size(), kNodesInATask, [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
      std::fill(own_blocks_.data() + begin, own_blocks_.data() + end, WideMat3{});
      std::fill(link_blocks_.data() + links_.starts[begin], link_blocks_.data() + links_.starts[end], WideMat3{});
    });
    terms.system.sheet_blocks.push_back({terms.first, links_, link_blocks_, own_blocks_});
  }
  chunks_.run([&](std::size_t begin, std::size_t end) { add_packs(begin, end, trial, terms); });
}

}  // namespace kiln
