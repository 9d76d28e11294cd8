#include "core/solver/gauss_seidel/gauss_seidel.h"

namespace kiln {

// The slots are followed by as many again, for the velocities before the last iteration.
template <class Number>
BatchRun<Number> GaussSeidel::run_of(std::size_t region) {
  const Regions::Region& own = regions_[region];
  auto* slots = reinterpret_cast<Slot<Number>*>(slots_);
  return {own.batcher.teams(),
          reinterpret_cast<Batch<Number>*>(batches_) + own.first_batch,
          reinterpret_cast<BlockLanes<Number>*>(blocks_) + own.first_block,
          slots,
          {slots + own.first_slot, slots + own.end_slot},
          slots + regions_.slot_count() + own.first_slot};
}

// Inlined, g++ 12's vectoriser would drop the rounding to a float wherever a double is made of it again.
template <class Number>
[[gnu::noinline]] Slot<Number> GaussSeidel::to_slot(const NodeVelocity& velocity) const {
  const double scale = 1 / (units_.root_mass * units_.speed);
  const auto number = [&](double value) { return static_cast<Number>(value * scale); };
  const auto& [v, w] = velocity;
  return {{number(v.x), number(v.y), number(v.z), number(w.x), number(w.y), number(w.z)}};
}

template <class Number>
void GaussSeidel::pack(const Problem& problem) {
  regions_.plan(problem, kLanes<Number>);
  batches_ = batch_room_.take(regions_.batch_count() * sizeof(Batch<Number>)).data();
  blocks_ = block_room_.take(regions_.block_count() * sizeof(BlockLanes<Number>)).data();
  slots_ = slot_room_.take(2 * regions_.slot_count() * sizeof(Slot<Number>)).data();
  regions_.for_each([&](std::size_t region) {
    const BatchRun<Number> run = run_of<Number>(region);
    for (std::size_t slot = regions_[region].first_slot; slot < regions_[region].end_slot; ++slot)
      run.slots[slot] = to_slot<Number>(problem.free_velocities[regions_.node_in(slot)]);
    run.slots[regions_.spare_slot(region)] = {};
    pack_batches(problem, units_, run);
  });
}

void GaussSeidel::begin(Problem& problem, const std::optional<LaneUnits>& float_units) {
  is_in_floats_ = float_units.has_value();
  units_ = float_units.value_or(LaneUnits{});
  is_in_floats_ ? pack<float>(problem) : pack<double>(problem);
  momentum_ = last_energy_ = 0;
  iterations_done_ = 0;
}

template <class Number>
void GaussSeidel::iterate_once() {
  regions_.for_each([&](std::size_t region) {
    IterationChange& own = regions_[region].change = iterate_batches(run_of<Number>(region), momentum_);
    if (regions_.is_leaf(region)) return;
    for (const std::size_t half : {2 * region, 2 * region + 1}) {
      const IterationChange& change = regions_[half].change;
      own.energy += change.energy;
      if (change.worst > own.worst) {
        own.worst = change.worst;
        own.worst_group = change.worst_group;
      }
    }
  });
}

Residual GaussSeidel::iterate(Problem& problem, int iterations, double tolerance) {
  Residual residual;
  do {
    is_in_floats_ ? iterate_once<float>() : iterate_once<double>();
    ++iterations_done_;
    const IterationChange& change = regions_[1].change;
    if (iterations_done_ == 1) problem.note_first_error(change.worst * square(units_.speed));
    residual = {std::sqrt(change.worst) * units_.speed / problem.speed, change.worst_group};
    // The Fletcher-Reeves ratio. Progress that stalls starts afresh.
    momentum_ = change.energy < last_energy_ ? change.energy / last_energy_ : 0;
    last_energy_ = change.energy;
  } while (--iterations > 0 && residual.value > tolerance);
  return residual;
}

// Only the change is taken from the slots, so a node that nothing has pushed keeps every digit.
template <class Number>
void GaussSeidel::unpack(Problem& problem) {
  problem.velocities.resize(problem.free_velocities.size());
  const double scale = units_.root_mass * units_.speed;
  regions_.for_each([&](std::size_t region) {
    const BatchRun<Number> run = run_of<Number>(region);
    unpack_batches(run, units_, problem);
    for (std::size_t slot = regions_[region].first_slot; slot < regions_[region].end_slot; ++slot) {
      const NodeVelocity& free = problem.free_velocities[regions_.node_in(slot)];
      const Slot<Number> first = to_slot<Number>(free), &last = run.slots[slot];
      // The sign of a zero may depend on which lanes were passed over together, and adding zero clears it.
      const auto change = [&](int k) { return (double{last.at[k]} - double{first.at[k]}) * scale + 0.0; };
      problem.velocities[regions_.node_in(slot)] = {free.linear + Vec3{change(0), change(1), change(2)},
                                                    free.angular + Vec3{change(3), change(4), change(5)}};
    }
  });
}

void GaussSeidel::store(Problem& problem) { is_in_floats_ ? unpack<float>(problem) : unpack<double>(problem); }

}  // namespace kiln
