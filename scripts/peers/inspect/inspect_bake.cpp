// Usage: inspect_bake SCENE CACHE
// Judges any engine's bake of a scene by the poses in its frames alone, and prints the result as JSON.
#include <cstdio>

#include "core/base/parallel.h"
#include "core/geometry/bvh.h"
#include "core/geometry/tessellate.h"
#include "core/text/text.h"
#include "core/world/initial_contacts.h"
#include "io/cache/cache_reader.h"
#include "io/scene/read_scene.h"

namespace kiln::peers {
namespace {

// The surfaces of the static bodies, which no centre of mass should cross.
class Scenery {
 public:
  explicit Scenery(const SceneDescription& scene) : up_(up_vector(scene.up)) {
    for (const BodyDescription& body : scene.bodies) {
      if (body.type != BodyType::kStatic) continue;
      for (const Part& part : scene.shapes[body.shape].parts) add(part, body.pose);
    }
    std::vector<Aabb> boxes(triangles_.size());
    std::ranges::transform(triangles_, boxes.begin(), [](const Corners& corners) { return bounds_of(corners); });
    tree_.build(boxes);
  }

  bool is_crossed(const Vec3& from, const Vec3& to) const {
    bool crossed = std::ranges::any_of(
        planes_, [&](const Pose& plane) { return to_local(plane, from).y > 0 && to_local(plane, to).y <= 0; });
    const Aabb path{min(from, to), max(from, to)};
    tree_.query([&](const Aabb& box) { return overlaps(box, path); },
                [&](std::uint32_t triangle) { crossed = crossed || pierces(from, to, triangles_[triangle]); });
    return crossed;
  }

  // Whether nothing is left that could stop a fall from the point.
  bool is_beneath(const Vec3& point) const {
    if (planes_.empty()) return !triangles_.empty() && dot(point, up_) < lowest_;
    return std::ranges::any_of(planes_, [&](const Pose& plane) { return to_local(plane, point).y < 0; });
  }

 private:
  using Corners = std::array<Vec3, 3>;

  static bool pierces(const Vec3& from, const Vec3& to, const Corners& corners) {
    const Vec3 a = corners[0] - from, b = corners[1] - from, c = corners[2] - from, way = to - from;
    const Vec3 normal = cross(b - a, c - a);
    if ((dot(normal, a) > 0) == (dot(normal, a - way) > 0)) return false;
    const Vec3 sides{dot(way, cross(a, b)), dot(way, cross(b, c)), dot(way, cross(c, a))};
    return min_component(sides) >= 0 || max_component(sides) <= 0;
  }

  void add(const Part& part, const Pose& body) {
    if (std::holds_alternative<Plane>(part.primitive)) {
      planes_.push_back(body * part.pose);
      return;
    }
    TriangleMesh mesh = tessellate(Shape{{part}}).mesh;
    for (Vec3& vertex : mesh.vertices) {
      vertex = to_parent(body, vertex);
      lowest_ = std::min(lowest_, dot(vertex, up_));
    }
    for (const auto& [a, b, c] : mesh.triangles) {
      triangles_.push_back({mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]});
    }
  }

  Vec3 up_;
  double lowest_ = kInfinity;
  std::vector<Pose> planes_;
  std::vector<Corners> triangles_;
  Bvh tree_;
};

// Moves the scene's bodies to where the frame has them, and stops them.
Touch deepest_touch(SceneDescription& scene, const Frame& frame) {
  for (BodyId id = 0; id < scene.bodies.size(); ++id) {
    BodyDescription& body = scene.bodies[id];
    body.pose = frame.bodies[id].pose;
    body.velocity = body.angular_velocity = {};
    body.keys.clear();
    body.appear_time = frame.bodies[id].present ? 0 : kInfinity;
  }
  Touch deepest;
  for (const Touch& touch : survey_contacts(scene)) {
    if (touch.gap < deepest.gap) deepest = touch;
  }
  return deepest;
}

std::string inspection_text(SceneDescription scene, CacheReader& cache) {
  const std::vector<ShotBody>& bodies = cache.shot().bodies;
  if (!std::ranges::equal(bodies, scene.bodies, {}, &ShotBody::name, &BodyDescription::name)) {
    throw InputError("the cache has other bodies than the scene; name the scene that it was baked from");
  }
  const Scenery scenery(scene);
  std::vector<bool> tunnelled(bodies.size()), lost(bodies.size());
  Touch deepest, latest;
  double deepest_frame = 0;
  Frame before;
  for (std::int64_t sample = 0; sample < cache.frame_count(); ++sample) {
    Frame frame = cache.read(sample);
    if (frame.bodies == before.bodies) continue;
    latest = deepest_touch(scene, frame);
    if (latest.gap < deepest.gap) {
      deepest = latest;
      deepest_frame = frame.when.frame;
    }
    for (BodyId id = 0; sample > 0 && id < bodies.size(); ++id) {
      if (bodies[id].type != BodyType::kDynamic) continue;
      const BodySample &from = before.bodies[id], &to = frame.bodies[id];
      const Vec3 centre = to_parent(to.pose, bodies[id].centre_of_mass);
      lost[id] = !to.present || scenery.is_beneath(centre);
      if (!from.present || !to.present) continue;
      if (scenery.is_crossed(to_parent(from.pose, bodies[id].centre_of_mass), centre)) tunnelled[id] = true;
    }
    before = std::move(frame);
  }
  const std::string place = deepest.a == kNone ? ""
                                               : bodies[deepest.a].name + " and " + bodies[deepest.b].name +
                                                     " in frame " + number_text(deepest_frame);
  const double metres = metres_in(scene.unit);
  return R"({"kiln_inspection": 1, "deepest_overlap": )" + number_text(std::abs(deepest.gap) * metres) +
         R"(, "deepest_at": )" + in_quotes(place) + R"(, "last_overlap": )" +
         number_text(std::abs(latest.gap) * metres) + R"(, "tunnelled": )" +
         std::to_string(std::ranges::count(tunnelled, true)) + R"(, "lost": )" +
         std::to_string(std::ranges::count(lost, true)) + "}";
}

}  // namespace
}  // namespace kiln::peers

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw kiln::InputError("usage: inspect_bake SCENE CACHE");
    kiln::run_with_threads(0, [&] {
      kiln::CacheReader cache(argv[2]);
      std::puts(kiln::peers::inspection_text(kiln::read_scene(argv[1]).scene, cache).c_str());
    });
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
