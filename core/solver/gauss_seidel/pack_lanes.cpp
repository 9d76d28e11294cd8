// Moves a problem into lanes, and its answer out of them.
// Highway compiles this file once for each instruction set, and picks one when the program runs.
#include "core/solver/lane_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/solver/gauss_seidel/pack_lanes.cpp"
#include <hwy/foreach_target.h>

#include "core/solver/gauss_seidel/lanes_inl.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

// In the lanes' unit of speed. A contact that is left out has a far greater bias, which a float could not multiply.
constexpr double kFarthestBias = 1e15;

alignas(64) constexpr double kZeros[sizeof(Block) / sizeof(double)]{};
constexpr Group kUnused{};

// A bound may be beyond what a float holds.
template <class Number>
Number to_number(double value) {
  constexpr double kGreatest = std::numeric_limits<Number>::max();
  return static_cast<Number>(std::abs(value) > kGreatest ? value * kInfinity : value);
}

// Some lanes' Node::to_spin.
template <class Tag>
struct SpinMaps {
  Real3<Tag> x, y, z;

  HWY_INLINE SpinMaps(const double* const* nodes, const LaneUnits& units) {
    static_assert(offsetof(Node, to_spin) == 0 && sizeof(Node) >= 12 * sizeof(double));
    Fields<Tag, 9> fields;
    fields.gather(nodes);
    const Real<Tag> scale = Turn<Tag>::all(units.root_mass);
    x = fields.three_at(0) * scale;
    y = fields.three_at(3) * scale;
    z = fields.three_at(6) * scale;
  }

  HWY_INLINE Real3<Tag> scaled(const Real3<Tag>& turn) const { return {dot(x, turn), dot(y, turn), dot(z, turn)}; }
};

// What expand_contacts does, for one point of each lane.
template <class Tag>
HWY_INLINE void make_rows(const double* const* points, const SpinMaps<Tag>& a, const SpinMaps<Tag>& b,
                          const LaneUnits& units, Turn<Tag> turn, BlockLanes<NumberOf<Tag>>& block) {
  static_assert(offsetof(ContactPoint, friction) == 15 * sizeof(double));
  Fields<Tag, 16> fields;
  fields.gather(points);
  const Real3<Tag> normal = fields.three_at(0), arm_a = fields.three_at(3), arm_b = fields.three_at(6);
  const Real3<Tag> bias = fields.three_at(9), impulse = fields.three_at(12);
  const Real<Tag> friction = fields.at[15], zero = turn.all(0), one = turn.all(1);

  const Real<Tag> sign = hn::IfThenElse(normal.z < zero, zero - one, one), k = (zero - one) / (sign + normal.z);
  const Real<Tag> signed_x = sign * normal.x;
  const Real3<Tag> tangent{one + signed_x * normal.x * k, signed_x * normal.y * k, zero - signed_x};
  const Real3<Tag> frame[3] = {normal, tangent, cross(normal, tangent)};
#pragma GCC unroll 3
  for (int row = 0; row < 3; ++row) {
    turn.store(frame[row], block.direction[row]);
    turn.store(a.scaled(cross(arm_a, frame[row])), block.angular_a[row]);
    turn.store(b.scaled(cross(arm_b, frame[row])), block.angular_b[row]);
    const auto used = (row == 0 ? one : friction) > zero;
    Real<Tag> own_bias = dot(frame[row], bias), own_impulse = dot(frame[row], impulse);
    if constexpr (std::is_same_v<NumberOf<Tag>, float>) {
      own_bias = lesser(own_bias * turn.all(1 / units.speed), turn.all(kFarthestBias));
      own_impulse = own_impulse * turn.all(1 / units.impulse());
    }
    turn.store(hn::IfThenElseZero(used, own_bias), block.bias[row]);
    turn.store(hn::IfThenElseZero(used, own_impulse), block.impulse[row]);
  }
  turn.store(friction, block.friction);
}

// Few blocks come as rows, so they are copied a number at a time.
template <class Number>
void copy_rows(const double* from, const LaneUnits& units, std::size_t lane, BlockLanes<Number>& block) {
  // Both layouts begin with the same 34 numbers, in the same order.
  static_assert(offsetof(Block, friction) == 33 * sizeof(double) &&
                offsetof(BlockLanes<Number>, friction) == 33 * sizeof(Lanes<Number>));
  auto* to = reinterpret_cast<Lanes<Number>*>(&block);
  const auto copy = [&](int first, int end, double scale) {
    for (int k = first; k < end; ++k) to[k].at[lane] = static_cast<Number>(from[k] * scale);
  };
  copy(0, 9, 1);
  copy(9, 27, units.root_mass);
  copy(27, 30, 1 / units.speed);
  copy(30, 33, 1 / units.impulse());
  copy(33, 34, 1);
}

template <class Tag>
HWY_INLINE void set_steps(Real<Tag> inverse_mass, Real<Tag> compliance, Turn<Tag> turn,
                          BlockLanes<NumberOf<Tag>>& block) {
  const auto mobility = [&](int i, int j) HWY_ATTR {
    return dot(turn.load(block.direction[i]), turn.load(block.direction[j])) * inverse_mass +
           dot(turn.load(block.angular_a[i]), turn.load(block.angular_a[j])) +
           dot(turn.load(block.angular_b[i]), turn.load(block.angular_b[j]));
  };
  const Real<Tag> normal = mobility(0, 0) + compliance, yy = mobility(1, 1), zz = mobility(2, 2), yz = mobility(1, 2);
  const Real<Tag> zero = turn.all(0), half = turn.all(0.5), one = turn.all(1), spread = (yy - zz) * half;
  // The eigenvalue of the two rows across the normal.
  const Real<Tag> largest = (yy + zz) * half + hn::Sqrt(spread * spread + yz * yz);
  const Real<Tag> tangent_step = hn::IfThenElseZero(largest > zero, one / largest);
  turn.store(hn::IfThenElseZero(normal > zero, one / normal), block.normal_step);
  turn.store(tangent_step, block.tangent_step);
  turn.store(mobility(0, 1) * tangent_step, block.coupling[0]);
  turn.store(mobility(0, 2) * tangent_step, block.coupling[1]);
}

// What the packing of one batch works on.
template <class Number>
struct Packing {
  const Problem& problem;
  const LaneUnits& units;
  const Team& team;
  Batch<Number>& batch;
  BlockLanes<Number>* blocks;
  Slot<Number>* slots;

  const Group& group_in(std::size_t lane) const {
    return lane < team.size ? problem.groups[team.groups[lane]] : kUnused;
  }

  // The bounds and rows of the block that follows the contacts.
  void take_last_block(std::size_t lane) const {
    const Group& group = group_in(lane);
    batch.spinning.at[lane] = to_number<Number>(group.spinning);
    batch.compliance.at[lane] = to_number<Number>(group.link.compliance * square(units.root_mass));
    batch.low.at[lane] = to_number<Number>(group.link.low / units.impulse());
    batch.high.at[lane] = to_number<Number>(group.link.high / units.impulse());
    batch.radius.at[lane] = to_number<Number>(group.link.radius / units.impulse());
    const bool has_one = group.kind != GroupKind::kContacts;
    copy_rows(has_one ? reinterpret_cast<const double*>(&problem.last_block(group)) : kZeros, units, lane,
              blocks[team.contacts]);
  }

  template <class Tag>
  HWY_NOINLINE void operator()(Tag /*tag*/, std::size_t lane) const {
    const double *nodes_a[kWidth<Tag>], *nodes_b[kWidth<Tag>], *records[kWidth<Tag>];
    const ContactPoint* points[kWidth<Tag>];
    std::uint32_t counts[kWidth<Tag>];
    const auto node_at = [&](std::uint32_t node) { return node == kNone ? kZeros : &problem.nodes[node].to_spin.x.x; };
    for (std::size_t i = 0; i < kWidth<Tag>; ++i) {
      const Group& group = group_in(lane + i);
      batch.scale_a.at[lane + i] = static_cast<Number>(group.scale_a * units.root_mass);
      batch.scale_b.at[lane + i] = static_cast<Number>(group.scale_b * units.root_mass);
      nodes_a[i] = node_at(group.a);
      nodes_b[i] = node_at(group.b);
      counts[i] = group.contact_count();
      points[i] = problem.points.data() + (counts[i] > 0 ? group.first : 0);
      if (team.kind != GroupKind::kContacts) take_last_block(lane + i);
    }
    const Turn<Tag> turn{lane};
    const SpinMaps<Tag> a(nodes_a, units), b(nodes_b, units);
    PairLanes<Tag> pair(team, batch, lane, slots);
    for (std::uint32_t k = 0; k < team.blocks(); ++k) {
      BlockLanes<Number>& block = blocks[k];
      if (k < team.contacts) {
        for (std::size_t i = 0; i < kWidth<Tag>; ++i) records[i] = k < counts[i] ? &points[i][k].normal.x : kZeros;
        make_rows(records, a, b, units, turn, block);
      }
      reload();
      set_steps(pair.inverse_mass(), team.kind == GroupKind::kLink ? turn.load(batch.compliance) : turn.all(0), turn,
                block);
      reload();
      const Real3<Tag> impulse = turn.load(block.impulse);
      turn.store(impulse, block.last_impulse);
      pair.apply(block, impulse);
    }
    pair.scatter();
  }
};

template <class Number>
void pack(const Problem& problem, const LaneUnits& units, const BatchRun<Number>& run) {
  BlockLanes<Number>* blocks = run.blocks;
  for (std::size_t index = 0; index < run.teams.size(); ++index) {
    const Team& team = run.teams[index];
    const Packing<Number> packing{problem, units, team, run.batches[index], blocks, run.slots};
    for_turns<WidestTag<Number>>(team.size, packing);
    blocks += team.blocks();
  }
}

// Turns a contact's impulse to the world's axes.
template <class Number>
struct WorldImpulse {
  const BlockLanes<Number>& block;
  Lanes<Number> impulse[3];

  template <class Tag>
  HWY_INLINE void operator()(Tag /*tag*/, std::size_t lane) {
    const Turn<Tag> turn{lane};
    turn.store(turn.sum_of_rows(block.direction, turn.load(block.impulse)), impulse);
  }
};

template <class Number>
void unpack(const BatchRun<Number>& run, const LaneUnits& units, Problem& problem) {
  // The sign of a zero may depend on which lanes were passed over together, and adding zero clears it.
  const auto in_lane = [unit = units.impulse()](const Lanes<Number>(&impulse)[3], std::size_t lane) {
    return Vec3{impulse[0].at[lane] * unit + 0.0, impulse[1].at[lane] * unit + 0.0, impulse[2].at[lane] * unit + 0.0};
  };
  const BlockLanes<Number>* block = run.blocks;
  for (const Team& team : run.teams) {
    std::uint32_t firsts[kLanes<Number>], counts[kLanes<Number>];
    for (std::size_t lane = 0; lane < team.size; ++lane) {
      const Group& group = problem.groups[team.groups[lane]];
      firsts[lane] = group.first;
      counts[lane] = group.contact_count();
      if (group.kind != GroupKind::kContacts)
        problem.last_block(group).impulse = in_lane(block[team.contacts].impulse, lane);
    }
    for (std::uint32_t k = 0; k < team.contacts; ++k) {
      WorldImpulse<Number> world{block[k]};
      for_turns<WidestTag<Number>>(team.size, world);
      for (std::size_t lane = 0; lane < team.size; ++lane) {
        if (k < counts[lane]) problem.points[firsts[lane] + k].impulse = in_lane(world.impulse, lane);
      }
    }
    block += team.blocks();
  }
}

}  // namespace

void pack_doubles(const Problem& problem, const LaneUnits& units, const BatchRun<double>& run) {
  pack(problem, units, run);
}
void pack_floats(const Problem& problem, const LaneUnits& units, const BatchRun<float>& run) {
  pack(problem, units, run);
}
void unpack_doubles(const BatchRun<double>& run, const LaneUnits& units, Problem& problem) {
  unpack(run, units, problem);
}
void unpack_floats(const BatchRun<float>& run, const LaneUnits& units, Problem& problem) {
  unpack(run, units, problem);
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(pack_doubles);
HWY_EXPORT(pack_floats);
HWY_EXPORT(unpack_doubles);
HWY_EXPORT(unpack_floats);

void pack_batches(const Problem& problem, const LaneUnits& units, const BatchRun<double>& run) {
  HWY_DYNAMIC_DISPATCH(pack_doubles)(problem, units, run);
}

void pack_batches(const Problem& problem, const LaneUnits& units, const BatchRun<float>& run) {
  HWY_DYNAMIC_DISPATCH(pack_floats)(problem, units, run);
}

void unpack_batches(const BatchRun<double>& run, const LaneUnits& units, Problem& problem) {
  HWY_DYNAMIC_DISPATCH(unpack_doubles)(run, units, problem);
}

void unpack_batches(const BatchRun<float>& run, const LaneUnits& units, Problem& problem) {
  HWY_DYNAMIC_DISPATCH(unpack_floats)(run, units, problem);
}

}  // namespace kiln
#endif
