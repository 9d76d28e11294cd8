// What the implicit step needs of a group.
#include "core/rigid/flight/body_group.h"

namespace kiln {
namespace {

Vec6 joined(const Vec3& a, const Vec3& b) { return {a.x, a.y, a.z, b.x, b.y, b.z}; }

Vec6 masses_of(const BodyInertia& inertia) { return joined(splat(inertia.mass), inertia.moments); }

void add_outer(Block6& block, const Vec6& a, const Vec6& b, double weight) {
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j) block[i][j] += weight * a[i] * b[j];
  }
}

std::array<Vec3, 2> across(const Vec3& unit) {
  const Vec3 first = perpendicular(unit);
  return {first, cross(unit, first)};
}

}  // namespace

// Terms that would make the matrix indefinite, such as those of a compressed spring that wants to buckle, are left out.
void BodyGroup::append_compliances(std::vector<Compliance>& out) const {
  for (const GroupMember& member : members_) {
    const BodyInertia& inertia = *member.inertia;
    const double damping = member.load.damping + inertia.mass * member.linear_damping;
    const double spin_rate = member.load.spin_damping / inertia.mass + member.angular_damping;
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3& unit = kIdentity.column(axis);
      if (damping > 0) out.push_back({kNone, member.id, unit, {}, {}, 0, damping});
      if (spin_rate > 0) {
        const Vec3 principal = rotate(member.now.pose.rotation, unit);
        out.push_back({kNone, member.id, {}, {}, principal, 0, spin_rate * inertia.moments[axis]});
      }
    }
  }
  for (const Link& link : links_) {
    const Spring& spring = *link.spring;
    const auto add_row = [&](const Vec3& direction, double stiffness, double damping) {
      out.push_back({spring.ends[0].body, spring.ends[1].body, direction, cross(link.arms[0], direction),
                     cross(link.arms[1], direction), stiffness, damping});
    };
    add_row(link.direction, spring.stiffness, spring.damping);
    // A taut spring resists a sideways move, as a string does, and turns each arm into line with itself.
    const double slack = spring.rest_length == 0 ? 0 : spring.rest_length / link.length;
    if (slack >= 1) continue;
    const double sideways = spring.stiffness * (1 - slack);
    for (const Vec3& direction : across(link.direction)) {
      add_row(direction, sideways, 0);
      for (int side = 0; side < 2; ++side) {
        const double lever = dot(link.arms[side], link.direction) * (side == 0 ? 1 : -1);
        if (link.members[side] == kNone || lever <= 0) continue;
        out.push_back({kNone, spring.ends[side].body, {}, {}, direction, sideways * link.length * lever, 0});
      }
    }
  }
}

void BodyGroup::add_to_matrix(const Compliance& row, double weight, std::size_t& pair) {
  const std::uint32_t a = index_of(row.a), b = index_of(row.b);
  Vec6 on_a{}, on_b{};
  if (a != kNone) {
    on_a = joined(row.linear, unrotate(members_[a].now.pose.rotation, row.angular_a));
    add_outer(matrix_.diagonal(a), on_a, on_a, weight);
  }
  if (b != kNone) {
    on_b = joined(row.linear, unrotate(members_[b].now.pose.rotation, row.angular_b));
    add_outer(matrix_.diagonal(b), on_b, on_b, weight);
  }
  if (a == kNone || b == kNone) return;
  // Rows come in the order of the links, which is that of the matrix's pairs.
  const auto joins_them = [&](const Link& link) { return link.members == std::array{a, b}; };
  while (!joins_them(links_[pair])) ++pair;
  Block6 coupling{};
  add_outer(coupling, on_a, on_b, -weight);
  matrix_.add_coupling(pair, coupling);
}

void BodyGroup::linearise(double time, std::span<const Phase> state, double h) {
  evaluate(time, state);
  rows_.clear();
  append_compliances(rows_);
  if (solution_.empty()) {
    std::vector<NodePair> pairs;
    for (const Link& link : links_) {
      if (link.is_inner()) pairs.push_back({link.members[0], link.members[1]});
    }
    matrix_.analyse(members_.size(), pairs);
    solution_.resize(members_.size());
  }
  matrix_.clear();
  for (std::uint32_t i = 0; i < members_.size(); ++i) {
    const Vec6 masses = masses_of(*members_[i].inertia);
    for (int k = 0; k < 6; ++k) matrix_.diagonal(i)[k][k] = masses[k];
  }
  std::size_t pair = 0;
  for (const Compliance& row : rows_) add_to_matrix(row, h * (row.damping + h * row.stiffness), pair);
  factorised_ = matrix_.factorise();
}

void BodyGroup::precondition(std::span<Phase> state) {
  if (!factorised_) return;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const BodyInertia& inertia = *members_[i].inertia;
    solution_[i] = joined(state[2 * i].velocity * inertia.mass, times(state[2 * i + 1].velocity, inertia.moments));
  }
  matrix_.solve(solution_);
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const Vec6& x = solution_[i];
    state[2 * i].velocity = {x[0], x[1], x[2]};
    state[2 * i + 1].velocity = {x[3], x[4], x[5]};
  }
}

// A backward Euler step changes the kinetic energy by h v . F - |v - v0|^2 / 2, with the norm weighted by the masses.
// The work of springs and their change of energy cancel only in part, and what remains must not exceed that loss.
// Keyframed ends are taken at `time` in both states, which leaves out the work that they do.
bool BodyGroup::gains_energy(double time, std::span<const Phase> before, std::span<const Phase> after, double h) {
  constexpr double kRounding = 1e-14;
  // A compressed spring that bears a body's weight while it moves sideways gains a little at any step, however short.
  constexpr double kNegligibleShare = 1e-7;
  double gain = 0;
  evaluate(time, before);
  for (const Link& link : links_) gain -= link.spring->energy(link.length);
  evaluate(time, after);
  for (const Link& link : links_) {
    const double elastic = link.spring->stiffness * (link.length - link.spring->rest_length);
    const double extent = link.length + length(link.arms[0]) + length(link.arms[1]);
    gain += link.spring->energy(link.length) -
            kRounding * extent * (std::abs(elastic) + kRounding * extent * link.spring->stiffness);
    double parting = 0;
    for (int side = 0; side < 2; ++side) {
      if (link.members[side] == kNone) continue;
      parting +=
          dot(members_[link.members[side]].now.velocity.at(link.arms[side]), link.direction) * (side == 0 ? -1 : 1);
    }
    gain -= h * parting * (elastic + link.spring->damping * parting);
  }
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const BodyInertia& inertia = *members_[i].inertia;
    const Vec3 linear = after[2 * i].velocity - before[2 * i].velocity;
    const Vec3 angular = after[2 * i + 1].velocity - before[2 * i + 1].velocity;
    gain -= (inertia.mass * length_squared(linear) + dot(angular, times(inertia.moments, angular))) / 2;
    gain -= kNegligibleShare * inertia.mass * length_squared(after[2 * i].velocity);
  }
  return gain > 0;
}

}  // namespace kiln
