// Vectors of doubles or floats, and the ways in and out of them. Highway includes this once for each instruction set.
// `Tag` is its name for a kind of vector.
#if defined(KILN_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_LANES_INL_H
#undef KILN_LANES_INL_H
#else
#define KILN_LANES_INL_H
#endif

#include <hwy/highway.h>

#include "core/solver/gauss_seidel/batch.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag>
using NumberOf = hn::TFromD<Tag>;
template <class Tag>
using Real = hn::Vec<Tag>;
template <class Tag>
constexpr std::size_t kWidth = hn::MaxLanes(Tag());
template <class Number>
using WidestTag = hn::CappedTag<Number, kLanes<Number>>;

// Calls turn(tag, first lane) for as many vectors as the lanes in use take. A few doubles get a narrow one, which is
// quicker to gather.
template <class Tag, class Turn>
HWY_INLINE void for_turns(std::size_t used, Turn& turn) {
  if constexpr (std::is_same_v<NumberOf<Tag>, double> && kWidth < Tag >> 2) {
    if (used <= kWidth<Tag> / 2) return for_turns<hn::Half<Tag>>(used, turn);
  }
  for (std::size_t lane = 0; lane < used; lane += kWidth<Tag>) turn(Tag(), lane);
}

template <class V>
struct Triple {
  V x, y, z;
};
template <class Tag>
using Real3 = Triple<Real<Tag>>;

template <class V>
HWY_INLINE Triple<V> operator+(const Triple<V>& a, const Triple<V>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
template <class V>
HWY_INLINE Triple<V> operator-(const Triple<V>& a, const Triple<V>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
template <class V>
HWY_INLINE Triple<V> operator*(const Triple<V>& a, V k) {
  return {a.x * k, a.y * k, a.z * k};
}
template <class V>
HWY_INLINE V dot(const Triple<V>& a, const Triple<V>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
template <class V>
HWY_INLINE Triple<V> cross(const Triple<V>& a, const Triple<V>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The native maximum and minimum treat what is not a number differently on x86 and Arm.
template <class V>
HWY_INLINE V greater(V a, V b) {
  return hn::IfThenElse(a > b, a, b);
}
template <class V>
HWY_INLINE V lesser(V a, V b) {
  return hn::IfThenElse(a < b, a, b);
}

// Makes the compiler read rows again. It would otherwise copy all that it has read to the stack, to keep them.
HWY_INLINE void reload() { std::atomic_signal_fence(std::memory_order_seq_cst); }

// The lanes of one turn.
template <class Tag>
struct Turn {
  using Number = NumberOf<Tag>;
  using Row = Lanes<Number>;

  std::size_t lane;

  static HWY_INLINE Real<Tag> all(double value) { return hn::Set(Tag(), static_cast<Number>(value)); }
  HWY_INLINE Real<Tag> load(const Row& from) const { return hn::Load(Tag(), from.at + lane); }
  HWY_INLINE Real3<Tag> load(const Row (&from)[3]) const { return {load(from[0]), load(from[1]), load(from[2])}; }
  HWY_INLINE void store(Real<Tag> value, Row& to) const { hn::Store(value, Tag(), to.at + lane); }
  HWY_INLINE void store(const Real3<Tag>& value, Row (&to)[3]) const {
    store(value.x, to[0]);
    store(value.y, to[1]);
    store(value.z, to[2]);
  }
  HWY_INLINE Real3<Tag> rows_times(const Row (&rows)[3][3], const Real3<Tag>& v) const {
    return {dot(load(rows[0]), v), dot(load(rows[1]), v), dot(load(rows[2]), v)};
  }
  HWY_INLINE Real3<Tag> sum_of_rows(const Row (&rows)[3][3], const Real3<Tag>& weights) const {
    return load(rows[0]) * weights.x + load(rows[1]) * weights.y + load(rows[2]) * weights.z;
  }
};

// Shuffles work within cells of 128 bits. So records are read a cell at a time, and the cells are then transposed.
template <class Number>
constexpr std::size_t kCell = 16 / sizeof(Number);

#if HWY_TARGET != HWY_SCALAR

// Cell c of the vector is from record c * kCell, from its number k on. Doubles may be read as floats.
template <class Tag, class Source>
HWY_INLINE Real<Tag> load_cells(const Source* const* records, std::size_t k) {
  if constexpr (kWidth < Tag >> kCell<NumberOf<Tag>>) {
    using Half = hn::Half<Tag>;
    return hn::Combine(Tag(), load_cells<Half>(records + kWidth<Half>, k), load_cells<Half>(records, k));
  } else if constexpr (std::is_same_v<Source, NumberOf<Tag>>) {
    return hn::LoadU(Tag(), records[0] + k);
  } else if constexpr (HWY_MAX_BYTES >= 32) {
    return hn::DemoteTo(Tag(), hn::LoadU(hn::Rebind<Source, Tag>(), records[0] + k));
  } else {
    const hn::Half<Tag> half;
    const hn::Rebind<Source, hn::Half<Tag>> two;
    return hn::Combine(Tag(), hn::DemoteTo(half, hn::LoadU(two, records[0] + k + 2)),
                       hn::DemoteTo(half, hn::LoadU(two, records[0] + k)));
  }
}

template <class Tag>
HWY_INLINE void store_cells(Real<Tag> cells, NumberOf<Tag>* const* records, std::size_t k) {
  if constexpr (kWidth < Tag >> kCell<NumberOf<Tag>>) {
    using Half = hn::Half<Tag>;
    store_cells<Half>(hn::LowerHalf(Half(), cells), records, k);
    store_cells<Half>(hn::UpperHalf(Half(), cells), records + kWidth<Half>, k);
  } else {
    hn::StoreU(cells, Tag(), records[0] + k);
  }
}

// Of kCell vectors.
template <class Tag>
HWY_INLINE void transpose_cells(Real<Tag>* rows) {
  const Tag tag;
  const Real<Tag> low = hn::InterleaveLower(tag, rows[0], rows[1]), high = hn::InterleaveUpper(tag, rows[0], rows[1]);
  if constexpr (kCell<NumberOf<Tag>> == 2) {
    rows[0] = low;
    rows[1] = high;
  } else {
    const hn::Repartition<double, Tag> twos;
    const Real<Tag> firsts[] = {low, high};
    const Real<Tag> seconds[] = {hn::InterleaveLower(tag, rows[2], rows[3]),
                                 hn::InterleaveUpper(tag, rows[2], rows[3])};
#pragma GCC unroll 2
    for (int i = 0; i < 2; ++i) {
      const auto first = hn::BitCast(twos, firsts[i]), second = hn::BitCast(twos, seconds[i]);
      rows[2 * i] = hn::BitCast(tag, hn::InterleaveLower(twos, first, second));
      rows[2 * i + 1] = hn::BitCast(tag, hn::InterleaveUpper(twos, first, second));
    }
  }
}

#endif

// Numbers of each lane's record, in a vector each. The record must go on to the end of the last cell.
template <class Tag, std::size_t kCount>
struct Fields {
  static constexpr std::size_t kStep = kCell<NumberOf<Tag>>, kPadded = (kCount + kStep - 1) / kStep * kStep;

  Real<Tag> at[kPadded];

  template <class Source>
  HWY_INLINE void gather(const Source* const* records) {
#pragma GCC unroll 18
    for (std::size_t k = 0; k < kPadded; k += kStep) {
#pragma GCC unroll 4
      for (std::size_t j = 0; j < kStep; ++j) {
#if HWY_TARGET == HWY_SCALAR
        at[k + j] = hn::Set(Tag(), static_cast<NumberOf<Tag>>(records[0][k + j]));
      }
#else
        at[k + j] = load_cells<Tag>(records + j, k);
      }
      transpose_cells<Tag>(at + k);
#endif
    }
  }

  HWY_INLINE void scatter(NumberOf<Tag>* const* records) {
#pragma GCC unroll 2
    for (std::size_t k = kCount; k < kPadded; ++k) at[k] = hn::Zero(Tag());
#pragma GCC unroll 3
    for (std::size_t k = 0; k < kPadded; k += kStep) {
#if HWY_TARGET == HWY_SCALAR
      for (std::size_t j = 0; j < kStep; ++j) records[0][k + j] = hn::GetLane(at[k + j]);
#else
      transpose_cells<Tag>(at + k);
#pragma GCC unroll 4
      for (std::size_t j = 0; j < kStep; ++j) store_cells<Tag>(at[k + j], records + j, k);
#endif
    }
  }

  HWY_INLINE Real3<Tag> three_at(std::size_t k) const { return {at[k], at[k + 1], at[k + 2]}; }
};

// The velocities of both nodes of some lanes of a batch, while they are worked on.
template <class Tag>
class PairLanes {
 public:
  using Number = NumberOf<Tag>;

  HWY_INLINE PairLanes(const Team& team, const Batch<Number>& batch, std::size_t lane, Slot<Number>* slots)
      : team_(team), batch_(batch), turn_{lane}, slots_(slots) {
    gather(team.slots_a.data(), linear_a_, angular_a_);
    gather(team.slots_b.data(), linear_b_, angular_b_);
    const Real<Tag> scale_a = turn_.load(batch.scale_a), scale_b = turn_.load(batch.scale_b), zero = hn::Zero(Tag());
    relative_ = linear_b_ * scale_b - linear_a_ * scale_a;
    inverse_mass_ = scale_a * scale_a + scale_b * scale_b;
    pushed_ = {zero, zero, zero};
  }

  HWY_INLINE Real<Tag> inverse_mass() const { return inverse_mass_; }

  HWY_INLINE Real<Tag> velocity(const BlockLanes<Number>& block, int row) const {
    return (dot(turn_.load(block.direction[row]), relative_) + turn_.load(block.bias[row])) +
           (dot(turn_.load(block.angular_b[row]), angular_b_) - dot(turn_.load(block.angular_a[row]), angular_a_));
  }

  HWY_INLINE void apply(const BlockLanes<Number>& block, const Real3<Tag>& impulse) {
    const Real3<Tag> linear = turn_.sum_of_rows(block.direction, impulse);
    relative_ = relative_ + linear * inverse_mass_;
    pushed_ = pushed_ + linear;
    angular_a_ = angular_a_ - turn_.sum_of_rows(block.angular_a, impulse);
    angular_b_ = angular_b_ + turn_.sum_of_rows(block.angular_b, impulse);
  }

  HWY_INLINE void scatter() const {
    scatter(team_.slots_a.data(), linear_a_ - pushed_ * turn_.load(batch_.scale_a), angular_a_);
    scatter(team_.slots_b.data(), linear_b_ + pushed_ * turn_.load(batch_.scale_b), angular_b_);
  }

 private:
  HWY_INLINE void find_records(const std::uint32_t* slots, Number* (&records)[kWidth<Tag>]) const {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kWidth<Tag>; ++i) records[i] = slots_[slots[turn_.lane + i]].at;
  }

  HWY_INLINE void gather(const std::uint32_t* slots, Real3<Tag>& linear, Real3<Tag>& angular) const {
    Number* records[kWidth<Tag>];
    find_records(slots, records);
    Fields<Tag, 6> fields;
    fields.gather(records);
    linear = fields.three_at(0);
    angular = fields.three_at(3);
  }

  HWY_INLINE void scatter(const std::uint32_t* slots, const Real3<Tag>& linear, const Real3<Tag>& angular) const {
    Number* records[kWidth<Tag>];
    find_records(slots, records);
    Fields<Tag, 6> fields{{linear.x, linear.y, linear.z, angular.x, angular.y, angular.z}};
    fields.scatter(records);
  }

  const Team& team_;
  const Batch<Number>& batch_;
  Turn<Tag> turn_;
  Slot<Number>* slots_;
  Real3<Tag> linear_a_, linear_b_;  // as they were gathered
  Real3<Tag> relative_, pushed_;    // the true velocity of b's centre against a's, and the impulse that has changed it
  Real3<Tag> angular_a_, angular_b_;
  Real<Tag> inverse_mass_;
};

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
