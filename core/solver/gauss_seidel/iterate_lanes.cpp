// One Gauss-Seidel iteration.
// Highway compiles this file once for each instruction set, and picks one when the program runs.
#include "core/solver/lane_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/solver/gauss_seidel/iterate_lanes.cpp"
#include <hwy/foreach_target.h>

#include "core/solver/gauss_seidel/lanes_inl.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

// Takes some lanes of a batch through its blocks.
template <class Tag>
class LaneIteration {
 public:
  using Number = NumberOf<Tag>;

  HWY_INLINE LaneIteration(const Team& team, const Batch<Number>& batch, std::size_t lane, Slot<Number>* slots,
                           Number momentum)
      : batch_(batch), turn_{lane}, pair_(team, batch, lane, slots), momentum_(hn::Set(Tag(), momentum)) {}

  HWY_INLINE void relax_contact(BlockLanes<Number>& block) {
    const Real3<Tag> old = move_on(block);
    const Real<Tag> free = old.x - pair_.velocity(block, 0) * turn_.load(block.normal_step);
    const Real<Tag> normal = hn::IfThenElseZero(free > zero(), free);
    // Many contacts are only near.
    if (hn::AllTrue(Tag(), normal + (hn::Abs(old.x) + (hn::Abs(old.y) + hn::Abs(old.z))) == zero()))
      return turn_.store(old, block.impulse);
    load_ = load_ + normal;
    finish_block(block, old, normal, turn_.load(block.friction) * normal);
  }

  // The block that follows the contacts.
  HWY_INLINE void relax_last(BlockLanes<Number>& block, GroupKind kind) {
    const Real3<Tag> old = move_on(block);
    const Real<Tag> step = turn_.load(block.normal_step);
    Real<Tag> normal = old.x - pair_.velocity(block, 0) * step, bound;
    if (kind == GroupKind::kLink) {
      normal = normal - turn_.load(batch_.compliance) * old.x * step;
      normal = lesser(greater(normal, turn_.load(batch_.low)), turn_.load(batch_.high));
      bound = turn_.load(batch_.radius);
    } else {
      const Real<Tag> limit = turn_.load(batch_.spinning) * load_;
      normal = lesser(greater(normal, zero() - limit), limit);
      bound = turn_.load(block.friction) * load_;
    }
    finish_block(block, old, normal, bound);
  }

  HWY_INLINE void scatter() const { pair_.scatter(); }
  HWY_INLINE Real<Tag> energy() const { return energy_; }
  HWY_INLINE Real<Tag> worst() const { return worst_; }

 private:
  static HWY_INLINE Real<Tag> zero() { return hn::Zero(Tag()); }

  // The impulse with its momentum.
  HWY_INLINE Real3<Tag> move_on(BlockLanes<Number>& block) const {
    const Real3<Tag> settled = turn_.load(block.impulse), last = turn_.load(block.last_impulse);
    turn_.store(settled, block.last_impulse);
    return settled + (settled - last) * momentum_;
  }

  // One step size for both directions across the normal keeps the friction of a sliding contact exactly against its
  // velocity.
  HWY_INLINE void finish_block(BlockLanes<Number>& block, const Real3<Tag>& old, Real<Tag> normal, Real<Tag> bound) {
    const Real<Tag> along = normal - old.x, step = turn_.load(block.tangent_step);
    const auto holds = bound > zero();
    Real<Tag> y = (old.y - pair_.velocity(block, 1) * step) - turn_.load(block.coupling[0]) * along;
    Real<Tag> z = (old.z - pair_.velocity(block, 2) * step) - turn_.load(block.coupling[1]) * along;
    y = hn::IfThenElseZero(holds, y);
    z = hn::IfThenElseZero(holds, z);
    const Real<Tag> squared = y * y + z * z;
    // The next block would wait for the root and the division.
    if (const auto slides = squared > bound * bound; !hn::AllFalse(Tag(), slides)) {
      const Real<Tag> shrink = hn::IfThenElse(slides, bound / hn::Sqrt(squared), turn_.all(1));
      y = y * shrink;
      z = z * shrink;
    }
    reload();
    const Real3<Tag> change{along, y - old.y, z - old.z};
    turn_.store({normal, y, z}, block.impulse);
    pair_.apply(block, change);
    const Real<Tag> mass = turn_.load(block.normal_step),
                    mobility = hn::IfThenElseZero(mass > zero(), turn_.all(1) / mass);
    const Real<Tag> work = dot(change, change) * mobility;
    energy_ = energy_ + work;
    worst_ = greater(work * mobility, worst_);
  }

  const Batch<Number>& batch_;
  Turn<Tag> turn_;
  PairLanes<Tag> pair_;
  Real<Tag> momentum_;
  Real<Tag> load_ = zero(), energy_ = zero(), worst_ = zero();
};

template <class Number>
class Iteration {
 public:
  HWY_INLINE Iteration(const BatchRun<Number>& run, double momentum)
      : run_(run), momentum_(static_cast<Number>(momentum)), blocks_(run.blocks) {}

  HWY_INLINE IterationChange run() {
    move_velocities_on();
    std::size_t widest = 0;
    for (; index_ < run_.teams.size(); ++index_) {
      const Team& team = run_.teams[index_];
      for_turns<WidestTag<Number>>(team.size, *this);
      blocks_ += team.blocks();
      widest = std::max<std::size_t>(widest, team.size);
    }
    IterationChange total;
    for (std::size_t lane = 0; lane < widest; ++lane) {
      total.energy += energy_.at[lane];
      if (worst_.at[lane] <= total.worst) continue;
      total.worst = worst_.at[lane];
      total.worst_group = run_.teams[static_cast<std::size_t>(worst_batch_.at[lane])].groups[lane];
    }
    return total;
  }

  template <class Tag>
  HWY_NOINLINE void operator()(Tag /*tag*/, std::size_t lane) {
    const Team& team = run_.teams[index_];
    LaneIteration<Tag> iteration(team, run_.batches[index_], lane, run_.slots, momentum_);
    BlockLanes<Number>*block = blocks_, *const end = block + team.contacts;
    for (; block != end; ++block) iteration.relax_contact(*block);
    if (team.kind != GroupKind::kContacts) iteration.relax_last(*block, team.kind);
    iteration.scatter();

    const Turn<Tag> turn{lane};
    turn.store(turn.load(energy_) + iteration.energy(), energy_);
    const auto is_worst = iteration.worst() > turn.load(worst_);
    turn.store(hn::IfThenElse(is_worst, turn.all(index_), turn.load(worst_batch_)), worst_batch_);
    turn.store(hn::IfThenElse(is_worst, iteration.worst(), turn.load(worst_)), worst_);
  }

 private:
  HWY_INLINE void move_velocities_on() const {
    const hn::CappedTag<Number, 8> tag;
    const auto momentum = hn::Set(tag, momentum_);
    Slot<Number>* last = run_.last_own_slots;
    for (Slot<Number>& slot : run_.own_slots) {
      for (std::size_t k = 0; k < 8; k += hn::Lanes(tag)) {
        const auto settled = hn::Load(tag, slot.at + k);
        if (momentum_ > 0) hn::Store(settled + (settled - hn::Load(tag, last->at + k)) * momentum, tag, slot.at + k);
        hn::Store(settled, tag, last->at + k);
      }
      ++last;
    }
  }

  const BatchRun<Number>& run_;
  Number momentum_;
  BlockLanes<Number>* blocks_;  // of the batch at index_
  std::uint32_t index_ = 0;
  Lanes<Number> energy_{}, worst_{}, worst_batch_{};
};

}  // namespace

IterationChange iterate_doubles(const BatchRun<double>& run, double momentum) { return Iteration(run, momentum).run(); }
IterationChange iterate_floats(const BatchRun<float>& run, double momentum) { return Iteration(run, momentum).run(); }

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(iterate_doubles);
HWY_EXPORT(iterate_floats);

IterationChange iterate_batches(const BatchRun<double>& run, double momentum) {
  return HWY_DYNAMIC_DISPATCH(iterate_doubles)(run, momentum);
}

IterationChange iterate_batches(const BatchRun<float>& run, double momentum) {
  return HWY_DYNAMIC_DISPATCH(iterate_floats)(run, momentum);
}

}  // namespace kiln
#endif
