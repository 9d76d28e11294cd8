// What a program can read of a live world.
#include "core/run/live/editing.h"
#include "core/run/live/live_world.h"

namespace kiln {
namespace {

// Whether a path of this half width can meet a sphere.
bool passes_near(const Vec3& from, const Vec3& direction, double reach, const Vec3& centre, double distance) {
  const double along = std::clamp(dot(centre - from, direction), 0.0, reach);
  return length_squared(centre - from - direction * along) <= square(distance * (1 + 1e-6));
}

}  // namespace

std::span<const BodySample> LiveWorld::bodies() {
  if (!view_.empty()) return view_;
  Run& now = run();
  now.set_contact_filter(own_.passes.empty() ? ContactFilter() : filter_out(own_.passes));
  apply_loads({}, false, now.state(), now.model());
  view_ = ordered_->by_name().bodies.arranged(now.look_ahead());
  for (const Edit& edit : own_.queued) show_queued(edit);
  return view_;
}

void LiveWorld::show_queued(const Edit& edit) {
  if (edit.kind != EditKind::kPlace && edit.kind != EditKind::kRemove) return;
  const BodyId id = edit.subject < own_bodies_ ? ordered_->by_name().bodies(edit.subject) : edit.subject;
  const bool is_placed = edit.kind == EditKind::kPlace;
  view_[id] = {is_placed ? edit.pose : view_[id].pose, edit.amount.linear, edit.amount.angular, false, is_placed};
}

LiveWorld::HeldBody LiveWorld::held(BodyId body) {
  const Run& now = run();
  const BodyId own = own_id(body);
  const BodyState& state = now.state().bodies[own];
  Motion motion{state.motion.pose, state.motion.velocity + state.support * state.lag};
  if (state.role == Role::kKeyed) motion = now.model().motion_at(own, now.state().time, Side::kBefore);
  return {state.role, motion, &now.model().inertias[own], &now.collider_ahead(own)};
}

std::vector<BodyId> LiveWorld::neighbours(BodyId body) {
  const State& state = run().state();
  std::vector<BodyId> found;
  for (const auto& [other, pair] : state.broad_phase.links_of(own_id(body))) {
    if (state.bodies[other].role != Role::kAbsent && !state.pairs[pair].jointed) found.push_back(other);
  }
  return ordered_->by_name().bodies.sorted(std::move(found));
}

Shot LiveWorld::point_names() {
  Shot shot;
  run_->subsystems().describe(shot);
  shot.deformables = ordered_->by_name().deformables.arranged(shot.deformables);
  return shot;
}

Frame LiveWorld::points() {
  Frame frame = run_->subsystems().points_now();
  frame.deformables = ordered_->by_name().deformables.arranged(frame.deformables);
  return frame;
}

std::span<const Warning> LiveWorld::warnings() { return run_->monitor().warnings(); }

BodyContact LiveWorld::contact_of(const State& state, PairId pair, const Contact& contact) const {
  const auto [first, second] = state.broad_phase.bodies_of(pair);
  const bool is_on_first = run_->model().inertias[first].mass > 0;
  const Vec3 point =
      state.bodies[is_on_first ? first : second].motion.pose.position + (is_on_first ? contact.arm_a : contact.arm_b);
  const BodyId a = ordered_->by_name().bodies(first), b = ordered_->by_name().bodies(second);
  const Vec3 velocity = state.bodies[second].motion.velocity.at(contact.arm_b) -
                        state.bodies[first].motion.velocity.at(contact.arm_a) + contact.drive;
  if (a < b) return {a, b, point, contact.normal, velocity, contact.force, contact.gap};
  return {b, a, point, Vec3{} - contact.normal, Vec3{} - velocity, Vec3{} - contact.force, contact.gap};
}

std::vector<BodyContact> LiveWorld::contacts() {
  const State& state = run_->state();
  std::vector<BodyContact> found;
  for (PairId id = 0; id < state.pairs.size(); ++id) {
    const auto [a, b] = state.broad_phase.bodies_of(id);
    if (a == kNone || !state.pairs[id].near) continue;
    const BodyState &first = state.bodies[a], &second = state.bodies[b];
    if (first.role == Role::kAbsent || second.role == Role::kAbsent) continue;
    if (first.cluster && first.cluster == second.cluster) continue;  // glue bears that
    for (const Contact& contact : state.pairs[id].current().contacts) {
      if (contact.is_loaded()) found.push_back(contact_of(state, id, contact));
    }
  }
  std::ranges::stable_sort(found, {}, [](const BodyContact& contact) { return std::pair(contact.a, contact.b); });
  return found;
}

std::optional<BodyHit> LiveWorld::cast(const Collider* shape, const Pose& from, const Vec3& direction, double reach,
                                       std::span<const BodyId> ignored) {
  const Run& now = run();
  const std::span<const BodySample> shown = bodies();
  std::optional<BodyHit> nearest;
  for (BodyId id = 0; id < shown.size(); ++id) {
    if (!shown[id].present || !is_tangible(named_.bodies[id])) continue;
    const BodyId own = ordered_->by_place().bodies(id);
    const Collider& collider = now.collider_ahead(own);
    const Pose pose = principal_pose(now.model().inertias[own], shown[id].pose);
    const double distance = collider.radius + (shape != nullptr ? shape->radius : 0);
    const bool is_bounded = !collider.has_planes && !collider.is_deforming;
    if (is_bounded && !passes_near(from.position, direction, reach, pose.position, distance)) continue;
    if (std::ranges::find(ignored, id) != ignored.end()) continue;
    const Placement target = place(collider, pose, {});
    const std::optional<CastHit> hit = shape != nullptr ? cast_shape(target, place(*shape, from, {}), direction, reach)
                                                        : cast_ray(target, from.position, direction, reach);
    if (!hit || (nearest && hit->distance >= reach)) continue;
    nearest = {*hit, id};
    reach = hit->distance;
  }
  return nearest;
}

}  // namespace kiln
