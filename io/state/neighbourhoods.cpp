#include "io/state/neighbourhoods.h"

#include "core/build/deformables/facts.h"
#include "core/geometry/shape_extent.h"
#include "io/scene/fingerprint.h"
#include "io/scene/scene_hasher.h"
#include "io/state/deformable_digest.h"

namespace kiln {
namespace {

// Adding 0 makes -0 into 0, as some JSON tools do.
Vec3 plain(const Vec3& v) { return v + Vec3{}; }
Pose plain(const Pose& pose) {
  return {plain(pose.position), make_quat(plain(pose.rotation.vector()), pose.rotation.w + 0.0)};
}

// Contact keeps a gap, which this is taken to cover.
Aabb with_gap(const Aabb& box) { return grown(box, 0.05 * length(box.size())); }

}  // namespace

Neighbourhoods::Neighbourhoods(const SceneDescription& scene, const StoredState& state)
    : scene_(scene), items_(deformables_of(scene).size()) {
  std::vector<Pose> poses;
  for (const BodyDescription& body : scene.bodies) poses.push_back(body.pose);
  for (const StoredBody& body : state.bodies) poses[body.body] = body.pose;
  std::vector<std::optional<Aabb>> shapes;  // none for one that is endless
  for (const Shape& shape : scene.shapes) {
    const auto is_plane = [](const Part& part) { return std::holds_alternative<Plane>(part.primitive); };
    shapes.push_back(std::ranges::any_of(shape.parts, is_plane) ? std::nullopt : std::optional(bounds_of(shape)));
  }
  for (const std::string& form : body_digests(scene)) {
    const BodyDescription& body = scene.bodies[bodies_.size()];
    const Pose& pose = poses[bodies_.size()];
    const std::optional<Aabb>& own = shapes[body.shape];
    bodies_.push_back({own ? transformed(*own, to_matrix(pose.rotation), pose.position) : kEverywhere,
                       SceneHasher::hash(form, body.pose, plain(pose))});
  }
  for (const StoredDeformable& stored : state.deformables) {
    std::vector<Vec3> points = stored.points;
    for (Vec3& point : points) point = plain(point);
    items_[stored.item] = {bounds_of(points),
                           SceneHasher::hash(substance_digest(scene.deformables->items[stored.item], scene), points)};
  }
}

std::vector<BodyId> Neighbourhoods::bodies_near(const Aabb& box) const {
  const Aabb reach = with_gap(box);
  std::vector<BodyId> near;
  for (BodyId id = 0; id < bodies_.size(); ++id) {
    if (overlaps(bodies_[id].box, reach)) near.push_back(id);
  }
  return near;
}

void Neighbourhoods::wake_bodies_near(const Aabb& box, StoredState& state) const {
  const std::vector<BodyId> near = bodies_near(box);
  for (StoredBody& body : state.bodies) body.asleep = body.asleep && !std::ranges::binary_search(near, body.body);
}

std::string Neighbourhoods::digest(std::uint32_t item) const {
  return digest_of(items_[item].box, scene_.deformables->items[item].pins);
}

std::string Neighbourhoods::digest_near(const Aabb& box) const { return digest_of(box, {}); }

std::string Neighbourhoods::digest_of(const Aabb& box, std::span<const Pin> pins) const {
  std::string all;
  for (const BodyId body : bodies_near(box)) all += bodies_[body].digest;
  for (const Pin& pin : pins) {
    for_each_carrier(pin, [&](BodyId body) { all += bodies_[body].digest; });
  }
  const Aabb reach = with_gap(box);
  for (const Neighbour& other : items_) {
    if (overlaps(other.box, reach)) all += other.digest;
  }
  return SceneHasher::hash(all);
}

}  // namespace kiln
