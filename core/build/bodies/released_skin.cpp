#include "core/build/bodies/released_skin.h"

#include "core/build/shapes.h"
#include "core/geometry/mesh_animation.h"
#include "core/rigid/keyframes.h"

namespace kiln {
namespace {

constexpr double kHandOver = 1e-4;    // s: for so long before the release, the body moves in place of its vertices
constexpr double kKeysASecond = 480;  // that stand in for a smooth curve

// The least-squares fit, by area, to the velocities of the vertices. Its linear part is that of the pivot.
Twist fitted_velocity(const Shape& shape, double time) {
  struct Sample {
    Vec3 point, velocity;
    double area = 0;
  };
  std::vector<Sample> samples;
  const double from = time > 0 ? time - kHandOver : 0;  // nothing has moved before the start
  for (const Part& part : shape.parts) {
    const auto* mesh = std::get_if<Mesh>(&part.primitive);
    if (mesh == nullptr || !mesh->animation) continue;
    const TriangleMesh before{vertices_at(*mesh->animation, from), mesh->mesh->triangles};
    const std::vector<Vec3> after = vertices_at(*mesh->animation, from + kHandOver);
    for (const Triangle& triangle : before.triangles) {
      for (const std::uint32_t v : triangle) {
        samples.push_back({to_parent(part.pose, before.vertices[v]),
                           rotate(part.pose.rotation, after[v] - before.vertices[v]) / kHandOver,
                           length(area_vector(before, triangle))});
      }
    }
  }
  Sample mean;
  for (const auto& [point, velocity, area] : samples)
    mean = {mean.point + point * area, mean.velocity + velocity * area, mean.area + area};
  if (mean.area == 0) return {};
  const Vec3 centre = mean.point / mean.area;
  Mat3 inertia;
  Vec3 momentum;
  for (const auto& [point, velocity, area] : samples) {
    const Vec3 arm = point - centre;
    inertia = inertia + (kIdentity * length_squared(arm) - outer(arm, arm)) * area;
    momentum += cross(arm, velocity) * area;
  }
  const Vec3 spin = inverse(inertia) * momentum;
  return {mean.velocity / mean.area - cross(spin, centre), spin};
}

// `moved` is the body's move during the hand-over, which its vertices take back.
Shape ended_at(Shape shape, double time, const Pose& moved) {
  for (Part& part : shape.parts) {
    auto* mesh = std::get_if<Mesh>(&part.primitive);
    if (mesh == nullptr || !mesh->animation) continue;
    const MeshAnimation& whole = *mesh->animation;
    MeshAnimation played;
    for (std::size_t i = 0; i < whole.times.size() && whole.times[i] < time - kHandOver; ++i) {
      played.times.push_back(whole.times[i]);
      played.vertices.push_back(whole.vertices[i]);
    }
    TriangleMesh last = transformed({vertices_at(whole, time), mesh->mesh->triangles},
                                    to_affine(inverse(part.pose) * inverse(moved) * part.pose));
    played.times.insert(played.times.end(), {time - kHandOver, time});
    played.vertices.insert(played.vertices.end(), {vertices_at(whole, time - kHandOver), last.vertices});
    mesh->mesh = std::make_shared<TriangleMesh>(std::move(last));
    mesh->animation = std::make_shared<MeshAnimation>(std::move(played));
  }
  return shape;
}

}  // namespace

bool has_animation(const Shape& shape) {
  return std::ranges::any_of(shape.parts, [](const Part& part) {
    const auto* mesh = std::get_if<Mesh>(&part.primitive);
    return mesh != nullptr && mesh->animation;
  });
}

void stiffen_at_release(BodyDescription& body, SceneDescription& scene) {
  const double release = body.release_time;
  if (release == kInfinity || !has_animation(scene.shapes[body.shape])) return;
  const Twist velocity = fitted_velocity(scene.shapes[body.shape], release);
  const auto moved_in = [&](double seconds) {
    return Pose{velocity.linear * seconds, from_rotation_vector(velocity.angular * seconds)};
  };
  const auto keyed_at = [&](double time) { return keyed_motion(body, {}, time, Side::kAfter).pose; };

  std::vector<Key> keys;
  const double last = release - kHandOver;
  for (std::size_t i = 0; i < body.keys.size() && body.keys[i].time < last; ++i) {
    keys.push_back(body.keys[i]);
    if (body.interpolation == KeyInterpolation::kLinear || i + 1 == body.keys.size()) continue;
    const double from = std::max(body.keys[i].time, 0.0), span = std::min(body.keys[i + 1].time, last) - from;
    const int count = static_cast<int>(std::clamp(span * kKeysASecond, 0.0, 1e5));
    for (int k = 1; k < count; ++k) keys.push_back({from + span * k / count, keyed_at(from + span * k / count)});
  }
  for (const int k : {0, 1, 2}) {
    const double time = release + (k - 1) * kHandOver;
    keys.push_back({time, keyed_at(time) * moved_in(k * kHandOver)});
  }
  body.keys = std::move(keys);
  body.interpolation = KeyInterpolation::kLinear;
  body.pose = keyed_at(0);
  for (std::uint32_t* shape : {&body.shape, &body.display}) {
    if (*shape != kNone) *shape = add_shape(ended_at(scene.shapes[*shape], release, moved_in(kHandOver)), scene);
  }
}

}  // namespace kiln
