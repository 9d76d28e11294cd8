#include "core/run/settle/stored_pairs.h"

#include "core/collision/narrow_phase.h"
#include "core/rigid/stored_poses.h"

namespace kiln {
namespace {

std::vector<Contact> contacts_within(const Placement& a, const Placement& b, const PairScale& scale, double margin) {
  PairMemory memory;
  std::vector<Contact> found;
  if (!find_contacts(a, b, {0, margin, scale, 0, margin}, {}, memory, found).proximity.near) return {};
  std::erase_if(found, [&](const Contact& contact) { return contact.gap > margin; });
  return found;
}

}  // namespace

StoredPairs::StoredPairs(const Model& model, const StoredState& state) : model_(model) {
  for (BodyId id = 0; id < model.bodies.size(); ++id) {
    const StoredBody* stored = find_stored(state, id);
    placements_.push_back(place_body(model, id, stored_pose(model.scene, model.inertias, state, id), {}));
    present_.push_back(model.scene.bodies[id].appear_time <= 0 && (stored == nullptr || stored->present));
  }
  for (auto first = state.contacts.begin(); first != state.contacts.end();) {
    const auto is_of_another = [&](const StoredContact& other) { return other.a != first->a || other.b != first->b; };
    const auto last = std::find_if(first, state.contacts.end(), is_of_another);
    pairs_.emplace_back(first, last);
    first = last;
  }
}

bool StoredPairs::can_meet(BodyId a, BodyId b) const { return present_[a] && present_[b] && model_.may_collide(a, b); }

Vec3 StoredPairs::point_of(const StoredContact& contact) const {
  const Placement& a = placements_[contact.a];
  return a.position + a.axes * contact.anchor;
}

// Bodies at rest keep far less overlap than any quality allows, so the usual quality's serves for all.
double StoredPairs::tolerance(BodyId a, BodyId b) const {
  return accuracy_of({}, {}).overlap_limit * model_.scale_of(a, b).size;
}

bool StoredPairs::lie_on_both(std::span<const StoredContact> contacts) const {
  return std::ranges::all_of(contacts, [&](const StoredContact& contact) {
    if (!can_meet(contact.a, contact.b)) return false;
    const auto reaches = [&](BodyId body) {
      return !contacts_with_ball(body, point_of(contact), tolerance(contact.a, contact.b)).empty();
    };
    return reaches(contact.a) && reaches(contact.b);
  });
}

std::vector<Contact> StoredPairs::contacts_of(BodyId a, BodyId b, double margin, const Vec3& shift) const {
  Placement moved = placements_[b];
  moved.position += shift;
  return contacts_within(placements_[a], moved, model_.scale_of(a, b), margin);
}

std::vector<Contact> StoredPairs::contacts_with_ball(BodyId a, const Vec3& centre, double radius) const {
  const Collider ball = build_collider({{Part{Sphere{radius}, {}}}}, {});
  return contacts_within(placements_[a], place(ball, {centre, {}}, {}), model_.scale_of(*placements_[a].collider, ball),
                         0);
}

double depth_of(std::span<const Contact> contacts) {
  double depth = 0;
  for (const Contact& contact : contacts) depth = std::max(depth, -contact.gap);
  return depth;
}

}  // namespace kiln
