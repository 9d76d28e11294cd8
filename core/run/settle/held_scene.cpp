#include "core/run/settle/held_scene.h"

#include "core/base/error.h"
#include "core/geometry/mesh_animation.h"
#include "core/rigid/inertia.h"
#include "core/rigid/keyframes.h"
#include "core/scene/liquids.h"
#include "core/scene/pin_goals.h"

namespace kiln {
namespace {

// Of vertices within `distance` of each other, keeps one that lies on the largest face.
std::vector<Vec3> without_near_vertices(const ConvexHull& hull, double distance) {
  std::vector<std::pair<double, std::uint32_t>> faces;  // the largest first
  for (std::uint32_t face = 0; face < hull.face_normals.size(); ++face) {
    const auto corners = hull.face_vertices[face];
    const auto side = [&](std::size_t i) { return hull.vertices[corners[i]] - hull.vertices[corners[0]]; };
    double twice_area = 0;
    for (std::size_t i = 2; i < corners.size(); ++i) twice_area += length(cross(side(i - 1), side(i)));
    faces.emplace_back(-twice_area, face);
  }
  std::ranges::sort(faces);
  std::vector<Vec3> kept;
  for (const auto& [area, face] : faces) {
    for (const std::uint32_t corner : hull.face_vertices[face]) {
      const auto is_near = [&](const Vec3& other) { return length(other - hull.vertices[corner]) < distance; };
      if (std::ranges::none_of(kept, is_near)) kept.push_back(hull.vertices[corner]);
    }
  }
  return kept;
}

// Moves every face outward. A face at a height h over a point within is the vertex normal / h of the dual hull, and
// the faces of that are the vertices which are wanted.
ConvexHull with_faces_moved(const ConvexHull& hull, double offset) {
  Vec3 centre;
  for (const Vec3& vertex : hull.vertices) centre += vertex / static_cast<double>(hull.vertices.size());
  const auto poles = [](const ConvexHull& of, const Vec3& about, double lift) {
    std::vector<Vec3> points;
    for (std::size_t face = 0; face < of.face_normals.size(); ++face) {
      const Vec3& normal = of.face_normals[face];
      points.push_back(normal / (dot(normal, of.vertices[of.face_vertices[face][0]] - about) + lift));
    }
    return points;
  };
  std::vector<Vec3> vertices = poles(build_convex_hull(poles(hull, centre, offset)), {}, 0);
  for (Vec3& vertex : vertices) vertex += centre;
  // A corner where over three faces met has split into tiny edges, on which the body would rock.
  return build_convex_hull(without_near_vertices(build_convex_hull(vertices), offset / 2));
}

struct Thickener {
  double offset;
  const std::string& body;

  void operator()(Plane& /*plane*/) const {}
  void operator()(Sphere& sphere) const { sphere.radius += offset; }
  void operator()(Box& box) const { box.half_size += splat(offset); }
  void operator()(Capsule& capsule) const { capsule.radius += offset; }
  void operator()(Cylinder& drum) const { drum = {drum.radius + offset, drum.half_height + offset}; }
  void operator()(Cone& cone) const {
    const double slope = (cone.radius - cone.top_radius) / (2 * cone.half_height), across = length({1, slope, 0});
    cone = {cone.radius + offset * (across + slope), cone.top_radius + offset * (across - slope),
            cone.half_height + offset};
  }
  void operator()(Hull& hull) const {
    hull.hull = std::make_shared<const ConvexHull>(with_faces_moved(*hull.hull, offset));
  }
  void operator()(Mesh& /*mesh*/) const {
    throw InputError("settle.rest_offset cannot thicken \"" + body +
                     R"(", which collides as triangles; give its mesh "as": "decomposed" or "hull")");
  }
};

// A pin that will let go holds as it does until then, which is not quite as one that never does.
DeformableScene with_pins_held(DeformableScene scene) {
  for (DeformableDescription& item : scene.items) {
    for (Pin& pin : item.pins) {
      pin.keys.clear();
      if (std::holds_alternative<SurfaceGoals>(pin.goals)) pin.goals = {};
      if (auto* skinned = std::get_if<BoneGoals>(&pin.goals)) {
        for (BoneGoals::Bone& bone : skinned->bones) bone.keys = {{0, pose_between(bone.keys, 0)}};
      }
      if (pin.release_time > 0 && pin.release_time < kInfinity) pin.release_time = std::numeric_limits<double>::max();
    }
  }
  return scene;
}

// A pin holds its points where they start in its body's frame, so they must start wherever that body is put.
void carry_pinned_points(BodyId body, const Pose& move, SceneDescription& scene) {
  const auto is_held = [&](const DeformableDescription& item) {
    return std::ranges::any_of(item.pins, [&](const Pin& pin) { return pin.is_held_to(body); });
  };
  if (!scene.deformables || std::ranges::none_of(scene.deformables->items, is_held)) return;
  DeformableScene moved = *scene.deformables;
  for (DeformableDescription& item : moved.items) {
    for (Pin& pin : item.pins) {
      if (auto* skinned = std::get_if<BoneGoals>(&pin.goals)) {
        for (BoneGoals::Bone& bone : skinned->bones) {
          if (bone.body == body) bone.keys[0].pose = move * bone.keys[0].pose;
        }
      }
      if (pin.body != body) continue;
      if (item.start_points.empty()) item.start_points = item.points;
      for (const std::uint32_t point : pin.points) item.start_points[point] = to_parent(move, item.start_points[point]);
    }
  }
  scene.deformables = std::make_shared<const DeformableScene>(std::move(moved));
}

}  // namespace

SceneDescription held_at_start(SceneDescription scene, bool sleep_enabled) {
  scene.sleep_enabled = sleep_enabled;
  scene.timing.pre_roll = 0;
  scene.timing.time_scale = 1;
  scene.timing.samples_per_frame = 1;
  scene.forces = steady_forces(scene.forces);
  for (Material& material : scene.materials) material.surface.patch.grips_wedges = false;
  for (MaterialPair& pair : scene.material_pairs) pair.surface.patch.grips_wedges = false;
  scene.particles.reset();
  if (scene.liquids)
    scene.liquids =
        std::make_shared<const LiquidScene>(LiquidScene{scene.liquids->spacing, scene.liquids->liquids, true});
  if (scene.deformables)
    scene.deformables = std::make_shared<const DeformableScene>(with_pins_held(*scene.deformables));
  for (BodyDescription& body : scene.bodies) {
    if (!body.keys.empty()) body.pose = keyed_motion(body, {}, 0, Side::kAfter).pose;
    body.keys.clear();
    body.asleep = body.asleep && body.wake_time < kInfinity;  // only what waits for a cue is taken on trust
    body.release_time = body.vanish_time = body.wake_time = kInfinity;
    if (body.appear_time > 0) body.appear_time = kInfinity;
  }
  for (JointDescription& joint : scene.joints) joint.cues = joint.cues.frozen();
  for (Shape& shape : scene.shapes) {
    for (Part& part : shape.parts) {
      Mesh* mesh = std::get_if<Mesh>(&part.primitive);
      if (mesh == nullptr || !mesh->animation) continue;
      TriangleMesh still{vertices_at(*mesh->animation, 0), mesh->mesh->triangles};
      *mesh = {std::make_shared<const TriangleMesh>(std::move(still)), mesh->solid};
    }
  }
  return scene;
}

SceneDescription thickened(SceneDescription scene, double offset) {
  if (offset == 0) return scene;
  const std::vector<BodyInertia> inertias = body_inertias(scene);
  std::vector<std::uint32_t> thick_shapes(scene.shapes.size(), kNone);
  for (BodyId id = 0; id < scene.bodies.size(); ++id) {
    BodyDescription& body = scene.bodies[id];
    if (body.type != BodyType::kDynamic) continue;
    if (thick_shapes[body.shape] == kNone) {
      Shape shape = scene.shapes[body.shape];
      for (Part& part : shape.parts) std::visit(Thickener{offset, body.name}, part.primitive);
      thick_shapes[body.shape] = scene.shapes.size();
      scene.shapes.push_back(std::move(shape));
    }
    const auto& [mass, moments, frame] = inertias[id];
    const Mat3 axes = to_matrix(frame.rotation);
    body.shape = thick_shapes[body.shape];
    body.mass = mass;
    body.centre_of_mass = frame.position;
    body.inertia = turned_tensor(diagonal(moments), axes);
  }
  return scene;
}

void pin(std::span<const BodyId> bodies, SceneDescription& scene, StoredState& state) {
  for (const BodyId id : bodies) {
    BodyDescription& body = scene.bodies[id];
    body.type = BodyType::kStatic;
    body.velocity = body.angular_velocity = {};
  }
  const auto is_pinned = [&](BodyId id) { return scene.bodies[id].type != BodyType::kDynamic; };
  for (const StoredBody& stored : state.bodies) {
    if (!is_pinned(stored.body)) continue;
    Pose& pose = scene.bodies[stored.body].pose;
    if (pose != stored.pose) carry_pinned_points(stored.body, stored.pose * inverse(pose), scene);
    pose = stored.pose;
    if (!stored.present) scene.bodies[stored.body].appear_time = kInfinity;
  }
  std::erase_if(state.bodies, [&](const StoredBody& stored) { return is_pinned(stored.body); });
  std::erase_if(state.contacts, [&](const StoredContact& c) { return is_pinned(c.a) && is_pinned(c.b); });
}

}  // namespace kiln
