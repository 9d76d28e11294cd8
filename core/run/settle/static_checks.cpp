#include "core/run/settle/static_checks.h"

#include <map>

#include "core/base/disjoint_sets.h"
#include "core/rigid/stored_poses.h"
#include "core/run/settle/held_scene.h"
#include "core/run/settle/relaxation.h"
#include "core/world/initial_contacts.h"

namespace kiln {
namespace {

std::vector<Touch> touches_in(const Model& model, StoredState state, std::span<const BodyId> locked) {
  SceneDescription scene = model.scene;
  pin(locked, scene, state);
  for (const StoredBody& stored : state.bodies) {
    scene.bodies[stored.body].pose = stored.pose;
    if (!stored.present) scene.bodies[stored.body].appear_time = kInfinity;
  }
  // Joints are given where the scene puts their bodies, so here they serve only to keep pairs from colliding.
  for (const StoredJoint& stored : state.joints) scene.joints[stored.joint].collide |= stored.broken;
  return survey_contacts(scene);
}

bool is_deep(const Model& model, const Touch& touch) { return -touch.gap > stuck_depth(model, touch.a, touch.b); }

// A search from cold can miss a corner that only just touches, so a contact also holds while its point is in b's
// bounds.
bool is_at_both(const Model& model, const StoredState& state, const StoredContact& contact) {
  const auto pose_of = [&](BodyId id) { return stored_pose(model.scene, model.inertias, state, id); };
  const auto& nodes = model.bodies[contact.b].collider->tree.nodes();
  const Vec3 point = to_local(pose_of(contact.b), to_parent(pose_of(contact.a), contact.anchor));
  return !nodes.empty() && contains(grown(nodes[0].box, stuck_depth(model, contact.a, contact.b)), point);
}

}  // namespace

std::set<BodyId> disturbed_bodies(const Model& model, const StoredState& state, std::span<const BodyId> locked,
                                  const History& history) {
  std::set<BodyId> disturbed(history.changed.begin(), history.changed.end());
  const auto either_in = [](const std::vector<BodyId>& list, BodyId a, BodyId b) {
    return std::ranges::binary_search(list, a) || std::ranges::binary_search(list, b);
  };
  std::set<std::pair<BodyId, BodyId>> touching;
  for (const Touch& touch : touches_in(model, state, locked)) {
    touching.emplace(touch.a, touch.b);
    if (either_in(history.changed, touch.a, touch.b) ||
        (is_deep(model, touch) && !either_in(history.stuck, touch.a, touch.b)))
      disturbed.insert({touch.a, touch.b});
  }
  for (const StoredContact& contact : state.contacts) {
    if (either_in(history.changed, contact.a, contact.b) ||
        !(touching.contains(std::minmax(contact.a, contact.b)) || is_at_both(model, state, contact)))
      disturbed.insert({contact.a, contact.b});
  }
  const auto follow = [&](const auto& ties) {
    for (const auto& tie : ties) {
      if (tie.b != kNone && either_in(history.changed, tie.a, tie.b)) disturbed.insert({tie.a, tie.b});
    }
  };
  follow(model.scene.joints);
  follow(model.scene.springs);
  return disturbed;
}

std::vector<StuckBody> stuck_bodies(const Model& model, const StoredState& state, std::span<const BodyId> locked,
                                    const std::set<BodyId>& suspects) {
  std::map<BodyId, StuckBody> deepest;
  for (const BodyId body : suspects) deepest[body] = {body};
  for (const Touch& touch : touches_in(model, state, locked)) {
    if (!is_deep(model, touch)) continue;
    const auto blame = [&](BodyId body) {
      StuckBody& stuck = deepest[body];
      if (-touch.gap > stuck.depth) stuck = {body, body == touch.a ? touch.b : touch.a, -touch.gap};
    };
    if (suspects.contains(touch.a)) blame(touch.a);
    if (suspects.contains(touch.b)) blame(touch.b);
    if (suspects.contains(touch.a) || suspects.contains(touch.b)) continue;
    const BodyId body = std::ranges::binary_search(locked, touch.a)   ? touch.b
                        : std::ranges::binary_search(locked, touch.b) ? touch.a
                                                                      : stuck_one(model, touch.a, touch.b);
    if (std::ranges::lower_bound(state.bodies, body, {}, &StoredBody::body)->asleep) blame(body);
  }
  std::vector<StuckBody> stuck;
  stuck.reserve(deepest.size());
  for (const auto& [body, found] : deepest) stuck.push_back(found);
  std::ranges::stable_sort(stuck, std::greater(), &StuckBody::depth);
  return stuck;
}

std::vector<BodyId> islands_of(const Model& model, const StoredState& state, const std::set<BodyId>& pinned) {
  const SceneDescription& scene = model.scene;
  DisjointSets sets(scene.bodies.size());
  const auto is_free = [&](BodyId body) {
    return body != kNone && scene.bodies[body].type == BodyType::kDynamic && !pinned.contains(body);
  };
  const auto join = [&](BodyId a, BodyId b) {
    if (is_free(a) && is_free(b)) sets.join(a, b);
  };
  std::vector<bool> broken(scene.joints.size());
  for (const StoredJoint& joint : state.joints) broken[joint.joint] = joint.broken;
  for (const StoredContact& contact : state.contacts) join(contact.a, contact.b);
  for (const SpringDescription& spring : scene.springs) join(spring.a, spring.b);
  for (std::size_t j = 0; j < broken.size(); ++j) {
    if (!broken[j]) join(scene.joints[j].a, scene.joints[j].b);
  }
  std::vector<BodyId> first(scene.bodies.size());
  for (BodyId body = 0; body < first.size(); ++body) first[body] = sets.root_of(body);
  return first;
}

}  // namespace kiln
