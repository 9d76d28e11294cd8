// Highway compiles this file once for each instruction set, and picks one when the program runs.
#include "core/solver/batch.h"

// Vectors of unknown size cannot be members of a struct, and AVX-512 has no more to offer four lanes.
#define HWY_DISABLED_TARGETS \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_AVX3 | HWY_AVX3_DL | HWY_SSSE3)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/solver/batch_lanes.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, kLanes>;
using Real = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr std::size_t kWidth = hn::MaxLanes(kTag);

struct Real3 {
  Real x, y, z;
};

HWY_INLINE Real3 operator+(const Real3& a, const Real3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HWY_INLINE Real3 operator-(const Real3& a, const Real3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HWY_INLINE Real3 operator*(const Real3& a, Real k) { return {a.x * k, a.y * k, a.z * k}; }
HWY_INLINE Real dot(const Real3& a, const Real3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

HWY_INLINE Real all(double value) { return hn::Set(kTag, value); }
// The native maximum and minimum treat signed zeros differently on x86 and Arm.
HWY_INLINE Real greater(Real a, Real b) { return hn::IfThenElse(a > b, a, b); }
HWY_INLINE Real lesser(Real a, Real b) { return hn::IfThenElse(a < b, a, b); }

HWY_INLINE Real load(const Lanes& from, std::size_t lane) { return hn::Load(kTag, from.at + lane); }
HWY_INLINE void store(Real value, Lanes& to, std::size_t lane) { hn::Store(value, kTag, to.at + lane); }
HWY_INLINE Real3 load(const Lanes (&from)[3], std::size_t lane) {
  return {load(from[0], lane), load(from[1], lane), load(from[2], lane)};
}
HWY_INLINE void store(const Real3& value, Lanes (&to)[3], std::size_t lane) {
  store(value.x, to[0], lane), store(value.y, to[1], lane), store(value.z, to[2], lane);
}

// Reads doubles k and k + 1 of each lane's record, into one vector each.
template <class D>
HWY_INLINE void gather_two(D tag, const double* const* records, std::size_t k, hn::Vec<D>& first, hn::Vec<D>& second) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    first = hn::Set(tag, records[0][k]), second = hn::Set(tag, records[0][k + 1]);
  } else {
#if HWY_TARGET != HWY_SCALAR
    hn::Vec<D> even, odd;
    if constexpr (hn::MaxLanes(D()) == 2) {
      even = hn::LoadU(tag, records[0] + k), odd = hn::LoadU(tag, records[1] + k);
    } else {
      const hn::Half<D> half;
      even = hn::Combine(tag, hn::LoadU(half, records[2] + k), hn::LoadU(half, records[0] + k));
      odd = hn::Combine(tag, hn::LoadU(half, records[3] + k), hn::LoadU(half, records[1] + k));
    }
    first = hn::InterleaveLower(tag, even, odd), second = hn::InterleaveUpper(tag, even, odd);
#endif
  }
}

template <class D>
HWY_INLINE void scatter_two([[maybe_unused]] D tag, double* const* records, std::size_t k, hn::Vec<D> first,
                            hn::Vec<D> second) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    records[0][k] = hn::GetLane(first), records[0][k + 1] = hn::GetLane(second);
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Vec<D> even = hn::InterleaveLower(tag, first, second), odd = hn::InterleaveUpper(tag, first, second);
    if constexpr (hn::MaxLanes(D()) == 2) {
      hn::StoreU(even, tag, records[0] + k), hn::StoreU(odd, tag, records[1] + k);
    } else {
      const hn::Half<D> half;
      hn::StoreU(hn::LowerHalf(half, even), half, records[0] + k);
      hn::StoreU(hn::LowerHalf(half, odd), half, records[1] + k);
      hn::StoreU(hn::UpperHalf(half, even), half, records[2] + k);
      hn::StoreU(hn::UpperHalf(half, odd), half, records[3] + k);
    }
#endif
  }
}

// The velocities of one side of a batch, while it is worked on.
struct NodeLanes {
  double* records[kWidth];
  Real3 linear, angular;

  HWY_INLINE NodeLanes(NodeVelocity* velocities, const std::uint32_t* nodes) {
    for (std::size_t i = 0; i < kWidth; ++i) records[i] = reinterpret_cast<double*>(velocities + nodes[i]);
    gather_two(kTag, records, 0, linear.x, linear.y);
    gather_two(kTag, records, 2, linear.z, angular.x);
    gather_two(kTag, records, 4, angular.y, angular.z);
  }
  HWY_INLINE void write_back() const {
    scatter_two(kTag, records, 0, linear.x, linear.y);
    scatter_two(kTag, records, 2, linear.z, angular.x);
    scatter_two(kTag, records, 4, angular.y, angular.z);
  }
};

HWY_INLINE Real3 rows_times(const Lanes (&rows)[3][3], const Real3& v, std::size_t lane) {
  return {dot(load(rows[0], lane), v), dot(load(rows[1], lane), v), dot(load(rows[2], lane), v)};
}

HWY_INLINE Real3 sum_of_rows(const Lanes (&rows)[3][3], const Real3& weights, std::size_t lane) {
  return load(rows[0], lane) * weights.x + load(rows[1], lane) * weights.y + load(rows[2], lane) * weights.z;
}

// Both nodes of some lanes of a batch.
struct PairLanes {
  std::size_t lane;
  NodeLanes a, b;
  Real scale_a, scale_b;

  HWY_INLINE PairLanes(const Batch& batch, std::size_t first_lane, NodeVelocity* velocities)
      : lane(first_lane),
        a(velocities, &batch.node_a[lane]),
        b(velocities, &batch.node_b[lane]),
        scale_a(load(batch.scale_a, lane)),
        scale_b(load(batch.scale_b, lane)) {}

  HWY_INLINE Real3 velocity(const BlockLanes& block) const {
    return (rows_times(block.direction, b.linear * scale_b - a.linear * scale_a, lane) + load(block.bias, lane)) +
           (rows_times(block.angular_b, b.angular, lane) - rows_times(block.angular_a, a.angular, lane));
  }
  HWY_INLINE void apply(const BlockLanes& block, const Real3& impulse) {
    const Real3 linear = sum_of_rows(block.direction, impulse, lane);
    a.linear = a.linear - linear * scale_a;
    b.linear = b.linear + linear * scale_b;
    a.angular = a.angular - sum_of_rows(block.angular_a, impulse, lane);
    b.angular = b.angular + sum_of_rows(block.angular_b, impulse, lane);
  }
};

// Sets the impulse across the normal, given the new one along it. One step size for both directions keeps the
// friction of a sliding contact exactly against its velocity.
HWY_INLINE Real3 with_friction(const BlockLanes& block, std::size_t lane, const Real3& old, const Real3& u, Real normal,
                               Real bound) {
  const Real change = normal - old.x, step = load(block.tangent_step, lane);
  const Real y = old.y - (u.y + load(block.coupling[0], lane) * change) * step;
  const Real z = old.z - (u.z + load(block.coupling[1], lane) * change) * step;
  const Real squared = y * y + z * z;
  const Real shrink = hn::IfThenElse(squared > bound * bound, bound / hn::Sqrt(squared), all(1));
  return {normal, y * shrink, z * shrink};
}

// Transposes one block of each lane into `block`.
HWY_INLINE void gather_block(const double* const* records, BlockLanes& block, std::size_t lane) {
  // Both layouts begin with the same 33 doubles, in the same order.
  static_assert(offsetof(Block, friction) == 33 * sizeof(double) &&
                offsetof(BlockLanes, last_impulse) == 33 * sizeof(Lanes));
  auto* fields = reinterpret_cast<Lanes*>(&block);
  Real first, second;
  for (std::size_t k = 0; k < 32; k += 2) {
    gather_two(kTag, records, k, first, second);
    store(first, fields[k], lane), store(second, fields[k + 1], lane);
  }
  gather_two(kTag, records, 32, first, second);
  store(first, block.impulse[2], lane), store(second, block.friction, lane);
  store(load(block.impulse, lane), block.last_impulse, lane);
}

HWY_INLINE void set_steps(const Batch& batch, BlockLanes& block, std::size_t lane) {
  const Real sa = load(batch.scale_a, lane), sb = load(batch.scale_b, lane), inverse_mass = sa * sa + sb * sb;
  Real mobility[3][3];
  for (int i = 0; i < 3; ++i) {
    for (int j = i; j < 3; ++j) {
      mobility[i][j] = dot(load(block.direction[i], lane), load(block.direction[j], lane)) * inverse_mass +
                       dot(load(block.angular_a[i], lane), load(block.angular_a[j], lane)) +
                       dot(load(block.angular_b[i], lane), load(block.angular_b[j], lane));
    }
  }
  const Real normal = mobility[0][0] + load(batch.compliance, lane);
  const Real spread = (mobility[1][1] - mobility[2][2]) * all(0.5);
  const Real largest =  // eigenvalue of the two rows across the normal
      (mobility[1][1] + mobility[2][2]) * all(0.5) + hn::Sqrt(spread * spread + mobility[1][2] * mobility[1][2]);
  store(hn::IfThenElseZero(normal > all(0), all(1) / normal), block.normal_step, lane);
  store(hn::IfThenElseZero(largest > all(0), all(1) / largest), block.tangent_step, lane);
  store(mobility[0][1], block.coupling[0], lane), store(mobility[0][2], block.coupling[1], lane);
}

}  // namespace

void pack(const Problem& problem, std::span<Batch> batches, BlockLanes* blocks) {
  static constexpr Block kUnused{};
  for (Batch& batch : batches) {
    const Block* sources[kLanes];
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const bool used = batch.group[lane] != kNone;
      const Group group = used ? problem.groups[batch.group[lane]] : Group{};
      batch.scale_a.at[lane] = group.scale_a, batch.scale_b.at[lane] = group.scale_b;
      batch.spinning.at[lane] = group.spinning, batch.compliance.at[lane] = group.link.compliance;
      batch.low.at[lane] = group.link.low, batch.high.at[lane] = group.link.high;
      batch.radius.at[lane] = group.link.radius;
      sources[lane] = used ? &problem.blocks[group.first] : nullptr;
    }
    for (std::uint32_t k = 0; k < batch.count; ++k) {
      const double* records[kLanes];
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        records[lane] = reinterpret_cast<const double*>(sources[lane] != nullptr ? sources[lane] + k : &kUnused);
      }
      for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
        gather_block(records + lane, blocks[batch.first + k], lane);
        set_steps(batch, blocks[batch.first + k], lane);
      }
    }
  }
}

void apply(std::span<const Batch> batches, const BlockLanes* blocks, NodeVelocity* velocities) {
  for (const Batch& batch : batches) {
    for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
      PairLanes pair(batch, lane, velocities);
      for (const BlockLanes& block : std::span(blocks + batch.first, batch.count)) {
        pair.apply(block, load(block.impulse, lane));
      }
      pair.a.write_back(), pair.b.write_back();
    }
  }
}

SweepChange sweep(std::span<const Batch> batches, BlockLanes* blocks, NodeVelocity* velocities, double momentum) {
  Lanes energy{}, worst{}, worst_batch{};
  for (std::size_t index = 0; index < batches.size(); ++index) {
    const Batch& batch = batches[index];
    for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
      PairLanes pair(batch, lane, velocities);
      Real load_sum = all(0), batch_energy = all(0), batch_worst = all(0);
      for (std::uint32_t k = 0; k < batch.count; ++k) {
        BlockLanes& block = blocks[batch.first + k];
        const Real3 settled = load(block.impulse, lane);
        const Real3 old = settled + (settled - load(block.last_impulse, lane)) * all(momentum);
        const Real3 u = pair.velocity(block);
        const Real step = load(block.normal_step, lane);
        Real normal = old.x - u.x * step, bound = load(block.friction, lane);
        if (batch.kind == GroupKind::kLink) {
          normal = normal - load(batch.compliance, lane) * old.x * step;
          normal = lesser(greater(normal, load(batch.low, lane)), load(batch.high, lane));
          bound = load(batch.radius, lane);
        } else if (batch.kind == GroupKind::kResistedContacts && k + 1 == batch.count) {
          const Real limit = load(batch.spinning, lane) * load_sum;
          normal = lesser(greater(normal, all(0) - limit), limit);
          bound = bound * load_sum;
        } else {
          normal = greater(normal, all(0));
          bound = bound * normal;
          load_sum = load_sum + normal;
        }
        const Real3 impulse = with_friction(block, lane, old, u, normal, bound), change = impulse - old;
        store(settled, block.last_impulse, lane);
        store(impulse, block.impulse, lane);
        pair.apply(block, change);

        const Real inverse_step = hn::IfThenElseZero(step > all(0), all(1) / step);
        const Real work = dot(change, change) * inverse_step;
        batch_energy = batch_energy + work;
        batch_worst = greater(work * inverse_step, batch_worst);
      }
      pair.a.write_back(), pair.b.write_back();
      store(load(energy, lane) + batch_energy, energy, lane);
      const auto is_worst = batch_worst > load(worst, lane);
      store(hn::IfThenElse(is_worst, all(static_cast<double>(index)), load(worst_batch, lane)), worst_batch, lane);
      store(hn::IfThenElse(is_worst, batch_worst, load(worst, lane)), worst, lane);
    }
  }
  SweepChange total;
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    total.energy += energy.at[lane];
    if (worst.at[lane] <= total.worst) continue;
    total.worst = worst.at[lane];
    total.worst_group = batches[static_cast<std::size_t>(worst_batch.at[lane])].group[lane];
  }
  return total;
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(pack);
HWY_EXPORT(apply);
HWY_EXPORT(sweep);

void pack_batches(const Problem& problem, std::span<Batch> batches, BlockLanes* blocks) {
  HWY_DYNAMIC_DISPATCH(pack)(problem, batches, blocks);
}

void apply_batches(std::span<const Batch> batches, const BlockLanes* blocks, NodeVelocity* velocities) {
  HWY_DYNAMIC_DISPATCH(apply)(batches, blocks, velocities);
}

SweepChange sweep_batches(std::span<const Batch> batches, BlockLanes* blocks, NodeVelocity* velocities,
                          double momentum) {
  return HWY_DYNAMIC_DISPATCH(sweep)(batches, blocks, velocities, momentum);
}

}  // namespace kiln
#endif
