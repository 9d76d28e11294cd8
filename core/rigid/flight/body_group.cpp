// The derivative function of a group.
#include "core/rigid/flight/body_group.h"

#include <functional>

#include "core/forces/region.h"
#include "core/math/rotation_rate.h"
#include "core/rigid/flight/ballistic.h"
#include "core/rigid/keyframes.h"

namespace kiln {
namespace {

// Whether a body outside the group holds its end of a spring. One that is dynamic would be in the group, unless it
// has left the scene.
bool holds_still_or_follows_keys(const BodyDescription& body, double time) {
  return body.type != BodyType::kDynamic && time < body.release_time && body.appear_time <= std::max(time, 0.0) &&
         time < body.vanish_time;
}

const Composite::Piece* find_piece(const GroupMember& member, BodyId body) {
  if (member.composite == nullptr) return nullptr;
  const auto found = std::ranges::lower_bound(member.composite->pieces, body, {}, &Composite::Piece::id);
  return found != member.composite->pieces.end() && found->id == body ? &*found : nullptr;
}

}  // namespace

BodyGroup::BodyGroup(const ForceModel& model, std::span<GroupMember> members, double time)
    : model_(model), members_(members), switch_time_(time) {
  for (GroupMember& member : members_) {
    const Composite* whole = member.composite;
    const BodyInertia& inertia = whole != nullptr ? whole->inertia : model.inertias[member.id];
    member.inertia = &inertia;
    has_composites_ = has_composites_ || whole != nullptr;
    member.linear_damping = whole != nullptr ? whole->linear_damping : model.material(member.id).linear_damping;
    member.angular_damping = whole != nullptr ? whole->angular_damping : model.material(member.id).angular_damping;
    member.base = member.motion->pose.rotation;
    member.size = std::sqrt(dot(inertia.moments, splat(0.5)) / inertia.mass);
    member.shift_at_switch = {};
  }
  link_springs(time);
}

std::uint32_t BodyGroup::index_of(BodyId body) const {
  const auto found = std::ranges::lower_bound(members_, body, {}, &GroupMember::id);
  if (found != members_.end() && found->id == body) return found - members_.begin();
  if (!has_composites_) return kNone;
  const auto whole =
      std::ranges::find_if(members_, [&](const GroupMember& member) { return find_piece(member, body); });
  return whole != members_.end() ? whole - members_.begin() : kNone;
}

Vec3 BodyGroup::anchor_on(std::uint32_t member, const SpringEnd& end) const {
  const Composite::Piece* piece = member == kNone ? nullptr : find_piece(members_[member], end.body);
  return piece != nullptr ? to_parent(piece->frame, end.anchor) : end.anchor;
}

void BodyGroup::link_springs(double time) {
  for (std::uint32_t member = 0; member < members_.size(); ++member) {
    members_[member].for_pieces([&](const Composite::Piece& piece) {
      for (const std::uint32_t index : model_.springs_on(piece.id)) {
        const Spring& spring = model_.springs()[index];
        const std::array ends{index_of(spring.ends[0].body), index_of(spring.ends[1].body)};
        if (member != std::min(ends[0], ends[1]) || ends[0] == ends[1]) continue;
        const BodyId other = spring.ends[ends[0] == member ? 1 : 0].body;
        const Link link{&spring, ends, {anchor_on(ends[0], spring.ends[0]), anchor_on(ends[1], spring.ends[1])}};
        if (link.is_inner() || other == kNone || holds_still_or_follows_keys(model_.scene.bodies[other], time)) {
          links_.push_back(link);
        }
      }
    });
  }
  if (members_.size() > 1) std::stable_partition(links_.begin(), links_.end(), std::mem_fn(&Link::is_inner));
}

void BodyGroup::load_state(std::span<Phase> state) const {
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const auto& [pose, velocity] = *members_[i].motion;
    state[2 * i] = {{}, velocity.linear};
    state[2 * i + 1] = {{}, unrotate(pose.rotation, velocity.angular)};
  }
}

void BodyGroup::store_state(std::span<const Phase> state) const {
  for (std::size_t i = 0; i < members_.size(); ++i) {
    Motion& motion = *members_[i].motion;
    const Quat rotation = normalized(members_[i].base);
    motion = {{motion.pose.position + state[2 * i].position, rotation},
              {state[2 * i].velocity, rotate(rotation, state[2 * i + 1].velocity)}};
  }
}

void BodyGroup::switch_forces(double time, std::span<const Phase> state) {
  switch_time_ = time;
  for (std::size_t i = 0; i < members_.size(); ++i) members_[i].shift_at_switch = state[2 * i].position;
}

bool BodyGroup::is_on(const Field& field, const GroupMember& member, const Composite::Piece& piece) const {
  return field.acts_at(switch_time_) &&
         contains(seen_from(model_.reach(field, piece.id), member.start_of(piece)), member.shift_at_switch);
}

// At the member's centre of mass.
Load BodyGroup::load_on(const GroupMember& member, const Composite::Piece& piece, double time) const {
  Motion in_world{{member.motion->pose.position + member.now.pose.position, member.now.pose.rotation},
                  member.now.velocity};
  Vec3 arm;
  if (member.composite != nullptr) {
    arm = rotate(in_world.pose.rotation, piece.frame.position);
    in_world = {in_world.pose * piece.frame, {in_world.velocity.at(arm), in_world.velocity.angular}};
  }
  Load load = model_.outside_force(piece.id);
  for (const Field* field : model_.steady_fields_on(piece.id)) {
    if (is_on(*field, member, piece)) load += model_.load(*field, piece.id, in_world, time);
  }
  if (member.composite != nullptr) load.torque += cross(arm, load.force);
  return load;
}

void BodyGroup::stretch(Link& link, double time) const {
  // Large coordinates are subtracted from each other before any small one is added.
  std::array<Vec3, 2> origins, offsets, velocities;
  for (int side = 0; side < 2; ++side) {
    const SpringEnd& end = link.spring->ends[side];
    link.arms[side] = {};
    if (link.members[side] != kNone) {
      const GroupMember& member = members_[link.members[side]];
      link.arms[side] = rotate(member.now.pose.rotation, link.anchors[side]);
      origins[side] = member.motion->pose.position;
      offsets[side] = member.now.pose.position + link.arms[side];
      velocities[side] = member.now.velocity.at(link.arms[side]);
    } else if (end.body != kNone) {
      const Motion keyed = keyed_motion(model_.scene.bodies[end.body], model_.inertias[end.body], time,
                                        time > switch_time_ ? Side::kBefore : Side::kAfter);
      origins[side] = keyed.pose.position;
      offsets[side] = link.arms[side] = rotate(keyed.pose.rotation, end.anchor);
      velocities[side] = keyed.velocity.at(offsets[side]);
    } else {
      origins[side] = end.anchor;
    }
  }
  const Vec3 span = (origins[1] - origins[0]) + (offsets[1] - offsets[0]), parting = velocities[1] - velocities[0];
  link.length = length(span);
  link.direction = link.length > 0 ? span / link.length : normalized_or(parting, up_vector(model_.scene.up));
  link.tension = link.spring->stiffness * (link.length - link.spring->rest_length) +
                 link.spring->damping * dot(parting, link.direction);
}

void BodyGroup::evaluate(double time, std::span<const Phase> state) {
  for (std::size_t i = 0; i < members_.size(); ++i) {
    GroupMember& member = members_[i];
    const Phase &shift = state[2 * i], &turn = state[2 * i + 1];
    const Quat rotation = member.base * from_rotation_vector(turn.position);
    member.now = {{shift.position, rotation}, {shift.velocity, rotate(rotation, turn.velocity)}};
    member.load = {};
    member.for_pieces([&](const Composite::Piece& piece) { member.load += load_on(member, piece, time); });
  }
  for (Link& link : links_) {
    stretch(link, time);
    for (int side = 0; side < 2; ++side) {
      if (link.members[side] == kNone) continue;
      const Vec3 force = link.direction * (side == 0 ? link.tension : -link.tension);
      members_[link.members[side]].load += {force, cross(link.arms[side], force)};
    }
  }
}

void BodyGroup::rates(double time, std::span<const Phase> state, std::span<Phase> out) {
  evaluate(time, state);
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const GroupMember& member = members_[i];
    const BodyInertia& inertia = *member.inertia;
    const Vec3 velocity = state[2 * i].velocity, spin = state[2 * i + 1].velocity;
    out[2 * i] = {velocity, model_.scene.gravity + member.load.force / inertia.mass - velocity * member.linear_damping};
    out[2 * i + 1] = {rotation_vector_rate(-state[2 * i + 1].position, spin),
                      over(unrotate(member.now.pose.rotation, member.load.torque), inertia.moments) +
                          gyroscopic_acceleration(gyroscopic_coupling(inertia.moments), spin) -
                          spin * member.angular_damping};
    if (member.composite != nullptr && member.composite->is_held) out[2 * i].velocity = out[2 * i + 1].velocity = {};
  }
}

void BodyGroup::recentre(std::span<Phase> state) {
  for (std::size_t i = 0; i < members_.size(); ++i) {
    members_[i].base = members_[i].base * from_rotation_vector(state[2 * i + 1].position);
    state[2 * i + 1].position = {};
  }
}

}  // namespace kiln
