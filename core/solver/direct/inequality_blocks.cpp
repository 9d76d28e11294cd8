#include "core/solver/direct/inequality_blocks.h"

#include <utility>

namespace kiln {
namespace {

// For each node. It is chosen as about where Newton's method would cost less.
constexpr std::size_t kMostTerms = 100;
// A block with less than this part of its own mobility left cannot be moved, as the held rows already fix it.
constexpr double kLeastMobility = 1e-8;

// What a block's impulse may be.
struct ImpulseBounds {
  double low = 0, high = kInfinity, radius = 0, friction = 0;

  [[gnu::always_inline]] ImpulseBounds(const Group& group, const Block& block, std::uint32_t index,
                                       std::span<const Vec3> impulses) {
    if (group.kind == GroupKind::kLink) {
      low = group.link.low;
      high = group.link.high;
      radius = group.link.radius;
    } else if (index < group.first + group.contact_count()) {
      friction = block.friction;
    } else {
      double load = 0;
      for (std::uint32_t i = group.first; i < index; ++i) load += std::max(0.0, impulses[i].x);
      high = group.spinning * load;
      low = -high;
      radius = block.friction * load;
    }
  }

  double along(double x) const { return std::min(std::max(x, low), high); }
  double radius_at(double x) const { return radius + friction * x; }
};

inline Vec3 within_radius(double x, double y, double z, double radius) {
  const double across = y * y + z * z, shrink = across > radius * radius ? radius / std::sqrt(across) : 1;
  return {x, y * shrink, z * shrink};
}

}  // namespace

void InequalityBlocks::begin(std::size_t held_blocks, std::size_t nodes) {
  active_.clear();
  terms_.clear();
  sources_.clear();
  slot_of_.assign(held_blocks + 2 * nodes, kNone);
  held_blocks_ = held_blocks;
  most_terms_ = kMostTerms * nodes;
  has_run_ = false;
}

std::uint32_t InequalityBlocks::slot_of(std::uint32_t source) {
  if (slot_of_[source] == kNone) {
    slot_of_[source] = sources_.size();
    sources_.push_back(source);
  }
  return slot_of_[source];
}

KILN_HOT void InequalityBlocks::admit(const Problem& problem, Entry& entry, const Jacobian& rows, EqualityRows& held) {
  const Group& group = problem.groups[entry.group];
  entry.active = active_.size();
  Active& active = active_.emplace_back();
  active.group = entry.group;
  active.block = entry.block;
  active.first = terms_.size();
  for (int end = 0; end < 2; ++end) {
    if (rows.nodes[end] == kNone) continue;
    const std::uint32_t source = held_blocks_ + 2 * rows.nodes[end];
    if (problem.blocks[entry.block].direction != Mat3{})
      terms_.push_back({slot_of(source), transposed(rows.linear) * rows.scales[end]});
    terms_.push_back({slot_of(source + 1), transposed(rows.angular[end])});
  }
  active.middle = terms_.size();
  held.respond(rows, terms_);
  active.end = terms_.size();

  WideMat3 whole = rows.mobility();
  const Vec3 least = diagonal_of(whole) * kLeastMobility;
  for (RowCholesky::Term& term : std::span(terms_).subspan(active.middle)) {
    whole = whole - transposed(term.value) * term.value;
    term.row = slot_of(term.row);
  }
  Mat3 left = narrow(whole);
  left.x.x += group.link.compliance;
  active.normal_mobility = left.x;
  active.normal_step = left.x.x > least.x ? 1 / left.x.x : 0;
  const double largest = (left.y.y + left.z.z) / 2 + std::sqrt(square((left.y.y - left.z.z) / 2) + square(left.z.y));
  if (!(largest > least.y + least.z)) return;
  active.tangent_step = 1 / largest;
  // A way in which the block can hardly move must not take a huge step.
  const double yy = left.y.y + 1e-3 * largest, zz = left.z.z + 1e-3 * largest;
  const double inverse = 1 / (yy * zz - square(left.z.y));
  active.stick_yy = zz * inverse;
  active.stick_yz = -left.z.y * inverse;
  active.stick_zz = yy * inverse;
}

// An error is the change of impulse that one more step would make, as a speed.
KILN_HOT Residual InequalityBlocks::check(const Problem& problem, std::span<const Vec3> impulses,
                                          std::span<const WideVelocity> velocities, EqualityRows& held) {
  Residual worst;
  Jacobian rows;
  for (Entry& entry : blocks_) {
    const Group& group = problem.groups[entry.group];
    const Block& block = problem.blocks[entry.block];
    const Vec3& impulse = impulses[entry.block];
    set_jacobian(group, block, rows);
    if (entry.active == kNone && impulse != Vec3{} && !is_too_wide()) admit(problem, entry, rows, held);
    Vec3 u = narrow(rows.along(velocities)) + block.bias;
    if (u.x >= 0 && impulse == Vec3{} && entry.block < group.first + group.contact_count()) continue;
    u.x += group.link.compliance * impulse.x;
    const double step = entry.active == kNone ? 0 : active_[entry.active].normal_step;
    const double mass = step > 0 ? step : 1 / (mobility(group, block, 0, 0) + group.link.compliance);
    const ImpulseBounds bounds(group, block, entry.block, impulses);
    const Vec3 wish = impulse - u * mass;
    const Vec3 change = within_radius(bounds.along(wish.x), wish.y, wish.z, bounds.radius_at(impulse.x)) - impulse;
    if (change == Vec3{}) continue;
    if (const double error = length_squared(change) / square(mass); !(error <= worst.value))
      worst = {error, entry.group};
    if (entry.active == kNone && !is_too_wide()) admit(problem, entry, rows, held);
  }
  return worst;
}

inline InequalityBlocks::Change InequalityBlocks::iterate(const Problem& problem, std::span<Vec3> impulses) {
  Change total;
  const RowCholesky::Term* terms = terms_.data();
  Wide3* slots = slots_.data();
  for (const Active& active : active_) {
    const Group& group = problem.groups[active.group];
    const Block& block = problem.blocks[active.block];
    const Vec3 old = impulses[active.block];
    // Each term's transpose times its slot, with the sum over the lanes left until last.
    const auto products = [&](std::uint32_t first, std::uint32_t end) {
      WideMat3 sum;
      for (const RowCholesky::Term* term = terms + first; term != terms + end; ++term) {
        const Wide3& slot = slots[term->row];
        sum = sum + WideMat3{times(term->value.x, slot), times(term->value.y, slot), times(term->value.z, slot)};
      }
      return sum;
    };
    Vec3 u =
        block.bias + narrow(column_sums(products(active.first, active.middle) - products(active.middle, active.end)));

    const ImpulseBounds bounds(group, block, active.block, impulses);
    Vec3 impulse{bounds.along(old.x - (u.x + group.link.compliance * old.x) * active.normal_step), 0, 0};
    if (const double radius = bounds.radius_at(impulse.x); radius > 0) {
      u += active.normal_mobility * (impulse.x - old.x);
      impulse.y = old.y - (active.stick_yy * u.y + active.stick_yz * u.z);
      impulse.z = old.z - (active.stick_yz * u.y + active.stick_zz * u.z);
      // One step size for both directions keeps the friction of a sliding contact exactly against its velocity.
      if (square(impulse.y) + square(impulse.z) > square(radius))
        impulse =
            within_radius(impulse.x, old.y - u.y * active.tangent_step, old.z - u.z * active.tangent_step, radius);
    }
    const Vec3 change = impulse - old;
    if (change == Vec3{}) continue;
    impulses[active.block] = impulse;
    for (std::uint32_t t = active.first; t < active.end; ++t) slots[terms[t].row] += terms[t].value * change;
    const double work = length_squared(change) * active.normal_mobility.x;
    total.energy += work;
    total.worst = std::max(total.worst, work * active.normal_mobility.x);
  }
  return total;
}

// With the same momentum as in gauss_seidel.cpp.
KILN_HOT int InequalityBlocks::run(Problem& problem, std::span<Vec3> impulses, std::span<WideVelocity> velocities,
                                   std::span<Wide3> y, int iterations, double aim) {
  if (active_.empty()) return 0;
  const auto source = [&](std::size_t slot) -> Wide3& {
    if (sources_[slot] < held_blocks_) return y[sources_[slot]];
    const std::size_t half = sources_[slot] - held_blocks_;
    return half % 2 == 0 ? velocities[half / 2].linear : velocities[half / 2].angular;
  };
  slots_.resize(sources_.size());
  last_slots_.resize(sources_.size());
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) slots_[slot] = source(slot);
  double last_energy = 0;
  int done = 1;
  for (;; ++done) {
    const Change change = iterate(problem, impulses);
    if (!std::exchange(has_run_, true)) problem.note_first_error(change.worst);
    if (done >= iterations || !(change.worst > square(aim * problem.speed))) break;
    const double momentum = change.energy < last_energy ? change.energy / last_energy : 0;
    last_energy = change.energy;
    const auto carry_on = [&](auto& value, auto& last) {
      const auto settled = value;
      if (momentum > 0) value = settled + (settled - last) * momentum;
      last = settled;
    };
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) carry_on(slots_[slot], last_slots_[slot]);
    for (Active& active : active_) carry_on(impulses[active.block], active.last_impulse);
  }
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) source(slot) = slots_[slot];
  return done;
}

}  // namespace kiln
