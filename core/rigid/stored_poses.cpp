#include "core/rigid/stored_poses.h"

#include <algorithm>

namespace kiln {
namespace {

auto* stored_among(auto& bodies, BodyId body) {
  const auto found = std::ranges::lower_bound(bodies, body, {}, &StoredBody::body);
  return found != bodies.end() && found->body == body ? &*found : nullptr;
}

}  // namespace

const StoredBody* find_stored(const StoredState& state, BodyId body) { return stored_among(state.bodies, body); }

StoredBody* find_stored(StoredState& state, BodyId body) { return stored_among(state.bodies, body); }

Pose stored_pose(const SceneDescription& scene, std::span<const BodyInertia> inertias, const StoredState& state,
                 BodyId body) {
  const StoredBody* stored = find_stored(state, body);
  return principal_pose(inertias[body], stored != nullptr ? stored->pose : scene.bodies[body].pose);
}

StoredContact reversed(const StoredContact& contact, const SceneDescription& scene,
                       std::span<const BodyInertia> inertias, const StoredState& state) {
  const Vec3 point = to_parent(stored_pose(scene, inertias, state, contact.a), contact.anchor);
  const Vec3 anchor = to_local(stored_pose(scene, inertias, state, contact.b), point);
  return {contact.b, contact.a, contact.part_b, contact.part_a, anchor, Vec3{} - contact.force};
}

}  // namespace kiln
