#include "scripts/peers/driver/peer_scene.h"

#include <map>

#include "core/base/error.h"
#include "core/mesh/decomposition.h"
#include "core/text/text.h"

namespace kiln::peers {
namespace {

void refuse_if(bool present, const std::string& what) {
  if (present) throw InputError("the peers' drivers do not map " + what + "; take it out of the scene to compare");
}

// Appends a primitive, which stands at `pose` in the body's principal frame, to a shape.
struct PieceMaker {
  PeerShape& shape;
  const BodyDescription& body;
  Pose pose;
  double metres;

  std::vector<Vec3> placed(std::vector<Vec3> points) const {
    for (Vec3& point : points) point = to_parent(pose, point) * metres;
    return points;
  }

  template <class Form>
  void add(const Form& form) const {
    shape.push_back({form, scaled(pose, metres)});
  }

  void operator()(const Plane& plane) const { add(plane); }
  void operator()(const Sphere& sphere) const { add(Sphere{sphere.radius * metres}); }
  void operator()(const Box& box) const { add(Box{box.half_size * metres}); }
  void operator()(const Capsule& capsule) const { add(Capsule{capsule.radius * metres, capsule.half_length * metres}); }
  void operator()(const Cylinder& drum) const { add(Cylinder{drum.radius * metres, drum.half_height * metres}); }
  void operator()(const Cone& /*cone*/) const { refuse_if(true, "the cone of " + in_quotes(body.name)); }
  void operator()(const Hull& hull) const { shape.push_back({HullPoints{placed(hull.hull->vertices)}}); }

  void operator()(const Mesh& mesh) const {
    refuse_if(mesh.animation != nullptr, "the deforming mesh of " + in_quotes(body.name));
    if (body.type != BodyType::kDynamic) {
      shape.push_back({TriangleMesh{placed(mesh.mesh->vertices), mesh.mesh->triangles}});
      return;
    }
    // Neither engine's usual pipeline collides two meshes, so a game gives a moving one as hulls.
    refuse_if(!mesh.solid, "the soup of the dynamic body " + in_quotes(body.name));
    const Decomposition hulls = decompose(*mesh.mesh, {});
    for (const Part& part : hulls.shape.parts) {
      PieceMaker{shape, body, pose * part.pose, metres}(std::get<Hull>(part.primitive));
    }
  }
};

void check_body(const BodyDescription& body) {
  const BodyDescription plain;
  const std::string whose = " of " + in_quotes(body.name);
  refuse_if(body.appear_time > 0 || std::min({body.release_time, body.vanish_time, body.wake_time}) < kInfinity,
            "the cue" + whose);
  refuse_if(body.surface_velocity != Vec3{}, "the surface velocity" + whose);
  refuse_if(body.groups != plain.groups || body.collides_with != plain.collides_with, "the collision group" + whose);
}

PeerJoint peer_joint(const JointDescription& joint, std::span<const std::uint32_t> index_of, double metres) {
  const auto is_free = [](const Freedom& freedom) {
    return freedom.low == -kInfinity && freedom.high == kInfinity && freedom.friction == 0 && freedom.stiffness == 0 &&
           freedom.damping == 0 && !freedom.motor;
  };
  const bool known =
      joint.type == JointType::kBall || joint.type == JointType::kHinge || joint.type == JointType::kFixed;
  refuse_if(!known || !std::ranges::all_of(joint.freedoms, is_free) ||
                std::min(joint.break_force, joint.break_torque) < kInfinity,
            "the joint " + in_quotes(joint.name) + ", which is not a plain ball, hinge or fixed joint");
  return {joint.type,
          index_of[joint.a],
          joint.b == kNone ? kNone : index_of[joint.b],
          {joint.anchor * metres, rotation_between(kUnitZ, joint.axis)},
          joint.collide};
}

// Bodies share a shape if they share the description's, a principal frame and a type.
void add_shapes(const SceneDescription& description, PeerScene& scene) {
  std::map<std::pair<std::uint32_t, BodyType>, std::vector<const PeerBody*>> first_users;
  for (PeerBody& body : scene.bodies) {
    const BodyDescription& source = description.bodies[body.id];
    const Pose& frame = scene.inertias[body.id].frame;
    std::vector<const PeerBody*>& users = first_users[{source.shape, source.type}];
    const auto same = std::ranges::find(users, frame, [&](const auto* user) { return scene.inertias[user->id].frame; });
    if (same != users.end()) {
      body.shape = (*same)->shape;
      continue;
    }
    users.push_back(&body);
    body.shape = scene.shapes.size();
    PeerShape& shape = scene.shapes.emplace_back();
    for (const Part& part : description.shapes[source.shape].parts) {
      std::visit(PieceMaker{shape, source, inverse(frame) * part.pose, scene.metres}, part.primitive);
    }
  }
}

}  // namespace

PeerScene peer_scene(const SceneDescription& description, const StoredState& start, bool all_awake) {
  refuse_if(!description.springs.empty(), "a spring");
  refuse_if(!description.forces.empty(), "a force");
  refuse_if(!description.triggers.empty(), "a trigger");
  refuse_if(!description.material_pairs.empty(), "a pair of materials");
  refuse_if(!start.joints.empty() || (!start.bodies.empty() && !description.joints.empty()),
            "a joint together with a stored state");
  const double metres = metres_in(description.unit);
  PeerScene scene{metres, description.gravity * metres, description.sleep_enabled, body_inertias(description)};

  std::vector<std::uint32_t> index_of(description.bodies.size(), kNone);
  auto stored = start.bodies.begin();
  for (BodyId id = 0; id < description.bodies.size(); ++id) {
    const BodyDescription& body = description.bodies[id];
    check_body(body);
    StoredBody first{id, body.pose, body.velocity, body.angular_velocity, body.asleep};
    const bool is_prop = stored != start.bodies.end() && stored->body == id;
    if (is_prop) first = *stored++;
    if (!first.present) continue;
    const BodyInertia& inertia = scene.inertias[id];
    const Twist velocity = first.asleep ? Twist{} : Twist{first.velocity * metres, first.angular_velocity};
    index_of[id] = scene.bodies.size();
    scene.bodies.push_back({.id = id,
                            .type = body.type,
                            .motion = {scaled(principal_pose(inertia, first.pose), metres), velocity},
                            .mass = inertia.mass,
                            .moments = inertia.moments * square(metres),
                            .material = &description.materials[body.material],
                            .asleep = first.asleep && description.sleep_enabled && !all_awake,
                            .is_prop = is_prop});
  }
  add_shapes(description, scene);
  for (const JointDescription& joint : description.joints) scene.joints.push_back(peer_joint(joint, index_of, metres));
  return scene;
}

}  // namespace kiln::peers
