#include "core/rigid/flight/force_switching.h"

#include "core/forces/region.h"
#include "core/integrate/integrate.h"
#include "core/rigid/flight/ballistic.h"

namespace kiln {
namespace {

// A piece ends this part of a step after a crossing, so that the body is on the new side. It is the precision of the
// search in forces/region.h.
constexpr double kOvershoot = 1e-9;
// A body that is pushed toward a boundary from both sides crosses it without end. After this many pieces for each
// member, the rest of the step is cut no finer than kCoarsePiece of it. Both are chosen to bound the work.
constexpr std::size_t kExactPieces = 12;
constexpr double kCoarsePiece = 1.0 / 16;

// Where a shorter step would have ended: Hermite's cubic for RK45, and a parabola for the schemes of low order.
Path path_between(const Phase& from, const Phase& to, double dt, Integrator integrator) {
  const Vec3 second = from.position + from.velocity * (dt / 3);
  const Vec3 third = integrator == Integrator::kRk45 ? to.position - to.velocity * (dt / 3)
                                                     : second + (to.position - from.position) / 3;
  return {from.position, second, third, to.position};
}

double switch_time(const ForceDescription& force, const Region& region, bool on, const Path& path, double time,
                   double dt) {
  if (on) return std::min(force.end, time + (first_outside(region, path, 0) + kOvershoot) * dt);
  const double from = std::max(0.0, (force.start - time) / dt), entry = first_inside(region, path, from);
  const double moment = entry == from && force.start > time ? force.start : time + (entry + kOvershoot) * dt;
  return moment < force.end ? moment : kInfinity;
}

// The first moment at which a force switches on the way from one state to another.
double first_switch(const ForceModel& model, const Scheme& scheme, const BodyGroup& group, std::span<const Phase> from,
                    std::span<const Phase> to, double time, double dt) {
  double first = kInfinity;
  for (std::size_t i = 0; i < group.members().size(); ++i) {
    const GroupMember& member = group.members()[i];
    const Path path = path_between(from[2 * i], to[2 * i], dt, scheme.integrator);
    member.for_pieces([&](const Composite::Piece& piece) {
      for (const Field* field : model.steady_fields_on(piece.id)) {
        if (!field->acts_during(time, time + dt)) continue;
        const Region region = seen_from(model.reach(*field, piece.id), member.start_of(piece));
        const bool is_on = group.is_on(*field, member, piece);
        first = std::min(first, switch_time(field->description(), region, is_on, path, time, dt));
      }
    });
  }
  return first;
}

template <class State>
bool advance_in_pieces(const ForceModel& model, const Scheme& scheme, BodyGroup& group, State& state, double time,
                       double dt, int& retries) {
  const double end = time + dt;
  bool met = true;
  double left = dt;
  for (std::size_t piece = 0;; ++piece) {
    group.switch_forces(time, state);
    const State start = state;
    for (GroupMember& member : group.members()) member.base_at_switch = member.base;
    const bool met_to_end = integrate(scheme, group, state, time, left, retries);
    if (!is_finite(state) || retries > kMostImplicitRetries) return false;

    const bool chattering = piece >= kExactPieces * group.members().size();
    const double earliest = std::max(chattering ? time + kCoarsePiece * dt : time, std::nextafter(time, kInfinity));
    const double next = std::max(earliest, first_switch(model, scheme, group, start, state, time, left));
    if (next >= end) return met && met_to_end;

    state = start;
    for (GroupMember& member : group.members()) member.base = member.base_at_switch;
    met = integrate(scheme, group, state, time, next - time, retries) && met;
    time = next;
    left = end - time;
  }
}

template <class State>
bool advance_with(State state, const ForceModel& model, const Scheme& scheme, std::span<GroupMember> members,
                  double time, double dt, int& retries) {
  BodyGroup group(model, members, time);
  group.load_state(state);
  const bool met = advance_in_pieces(model, scheme, group, state, time, dt, retries);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto& [pose, velocity] = *members[i].motion;  // as yet, of the start
    Vec3& spin = state[2 * i + 1].velocity;
    spin = spin * tumbling_correction(scheme.integrator, members[i].inertia->moments,
                                      unrotate(pose.rotation, velocity.angular), dt);
  }
  group.store_state(state);
  return met;
}

}  // namespace

bool advance_group(const ForceModel& model, const Scheme& scheme, std::span<GroupMember> members, double time,
                   double dt, int& retries) {
  if (members.size() == 1) return advance_with(std::array<Phase, 2>{}, model, scheme, members, time, dt, retries);
  return advance_with(std::vector<Phase>(2 * members.size()), model, scheme, members, time, dt, retries);
}

}  // namespace kiln
