#include "io/cache/fingerprint.h"

#include <unordered_map>
#include <utility>

#include "core/geometry/mass_properties.h"
#include "core/scene/accuracy.h"
#include "io/base/bytes.h"
#include "io/cache/digest.h"

namespace kiln {
namespace {

// Hashes every member of a struct. The binding stops compiling when the struct gains a member, so none can be missed:
// add the new one's name to the list.
#define KILN_HASH_MEMBERS(Type, ...)   \
  void add(const Type& whole) {        \
    const auto& [__VA_ARGS__] = whole; \
    add_all(__VA_ARGS__);              \
  }

// Values that have no padding, and whose bytes are the same on every platform.
template <class T>
concept HashedAsBytes = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Vec3> ||
    std::is_same_v<T, Quat> || std::is_same_v<T, Mat3> || std::is_same_v<T, Triangle>;

class SceneHasher {
 public:
  template <class... Values>
  static std::string hash(const Values&... values) {
    SceneHasher hasher;
    hasher.add_all(values...);
    return hasher.digest_.text();
  }

 private:
  template <class... Values>
  void add_all(const Values&... values) {
    (add(values), ...);
  }

  template <HashedAsBytes T>
  void add(const T& value) {
    digest_.add(bytes_of(value));
  }

  void add(const std::string& text) {
    add(std::uint64_t{text.size()});
    digest_.add(text);
  }

  template <class T>
  void add(const std::vector<T>& items) {
    add(std::uint64_t{items.size()});
    for (const T& item : items) add(item);
  }

  template <class T>
  void add(const std::optional<T>& item) {
    add(item.has_value());
    if (item) add(*item);
  }

  template <class... Types>
  void add(const std::variant<Types...>& item) {
    add(std::uint64_t{item.index()});
    std::visit([this](const auto& chosen) { this->add(chosen); }, item);
  }

  // What is shared is hashed once, and counts the same as copies of it would.
  template <class T>
  void add(const std::shared_ptr<const T>& item) {
    if (!item) return add(std::string());
    const auto [entry, is_new] = shared_.try_emplace(item.get());
    if (is_new) entry->second = hash(*item);
    add(entry->second);
  }

  KILN_HASH_MEMBERS(Pose, position, rotation)
  KILN_HASH_MEMBERS(Aabb, low, high)

  void add(const Plane& /*plane*/) {}
  KILN_HASH_MEMBERS(Sphere, radius)
  KILN_HASH_MEMBERS(Box, half_size)
  KILN_HASH_MEMBERS(Capsule, radius, half_length)
  KILN_HASH_MEMBERS(Cylinder, radius, half_height)
  void add(const ConvexHull& hull) { add(hull.vertices); }  // the rest follows from them
  KILN_HASH_MEMBERS(MassProperties, volume, centre, inertia)
  KILN_HASH_MEMBERS(Hull, hull, mass)
  KILN_HASH_MEMBERS(TriangleMesh, vertices, triangles)
  KILN_HASH_MEMBERS(MeshAnimation, times, vertices)
  KILN_HASH_MEMBERS(InnerFaces, triangles, material)
  KILN_HASH_MEMBERS(Mesh, mesh, solid, animation, inner)
  KILN_HASH_MEMBERS(Part, primitive, pose)
  KILN_HASH_MEMBERS(Shape, parts)

  KILN_HASH_MEMBERS(Surface, friction, static_friction, restitution, rolling, spinning)
  KILN_HASH_MEMBERS(Material, name, density, surface, friction_rule, restitution_rule, linear, angular, colour)
  KILN_HASH_MEMBERS(MaterialPair, a, b, surface)
  KILN_HASH_MEMBERS(Key, time, pose)
  KILN_HASH_MEMBERS(BodyDescription, name, type, shape, display, material, pose, velocity, angular_velocity, asleep,
                    mass, centre_of_mass, inertia, keys, interpolation, release_time, appear_time, vanish_time,
                    wake_time, surface_velocity, groups, collides_with)

  KILN_HASH_MEMBERS(MotorKey, time, value)
  KILN_HASH_MEMBERS(MotorDescription, has_target, keys, eased, force_limit)
  KILN_HASH_MEMBERS(Freedom, low, high, friction, stiffness, damping, rest, motor)
  KILN_HASH_MEMBERS(JointDescription, name, type, a, b, anchor, axis, collide, break_force, break_torque, anchor_b,
                    second_axis, ratio, cone_y, cone_z, freedoms)

  KILN_HASH_MEMBERS(SpringDescription, a, b, anchor_a, anchor_b, rest_length, stiffness, damping)
  KILN_HASH_MEMBERS(Region, box, centre, radius)
  KILN_HASH_MEMBERS(Push, force, torque, point, per_mass, turns_with_body)
  KILN_HASH_MEMBERS(Gusts, speed, period, size, seed)
  KILN_HASH_MEMBERS(Drag, linear, quadratic, wind, gusts)
  KILN_HASH_MEMBERS(Falloff, radius, power)
  KILN_HASH_MEMBERS(Attractor, position, carrier, strength, per_mass, falloff)
  KILN_HASH_MEMBERS(Vortex, position, axis, swirl, pull, lift, per_mass, falloff)
  KILN_HASH_MEMBERS(Wave, amplitude, length, period, direction, phase)
  KILN_HASH_MEMBERS(Water, level, density, damping, drag_coefficient, current, waves)
  KILN_HASH_MEMBERS(Impulse, linear, angular, point)
  KILN_HASH_MEMBERS(Explosion, position, radius, strength, per_mass)
  KILN_HASH_MEMBERS(ForceDescription, effect, region, start, end, bodies, frozen)

  KILN_HASH_MEMBERS(StoredBody, body, pose, velocity, angular_velocity, asleep, present)
  KILN_HASH_MEMBERS(StoredContact, a, b, part_a, part_b, anchor, force)
  KILN_HASH_MEMBERS(StoredJoint, joint, broken, angles)
  KILN_HASH_MEMBERS(StoredState, bodies, contacts, joints)

  KILN_HASH_MEMBERS(FrameRate, frames, seconds)
  KILN_HASH_MEMBERS(FrameRange, first, last)
  KILN_HASH_MEMBERS(Timing, fps, duration, start_frame, pre_roll, time_scale, samples_per_frame, range)
  KILN_HASH_MEMBERS(SolverSettings, quality, integrator, step_rate, substeps, tolerance, integration_tolerance,
                    collision_tolerance, max_sweeps)

  Digest digest_;
  std::unordered_map<const void*, std::string> shared_;
};

#undef KILN_HASH_MEMBERS

// A setting that is spelt out counts the same as the default that it equals.
SolverSettings spelt_out(SolverSettings solver, const FrameRate& fps) {
  const Accuracy accuracy = accuracy_of(solver, fps);
  solver.substeps.reset();
  solver.step_rate = accuracy.step_rate;
  solver.tolerance = accuracy.tolerance;
  solver.integration_tolerance = accuracy.integration_tolerance;
  solver.max_sweeps = accuracy.max_sweeps;
  return solver;
}

}  // namespace

Fingerprint fingerprint_of(const SceneDescription& scene, const StoredState& start) {
  const auto& [unit, up, gravity, timing, solver, sleep_enabled, kill_bounds, materials, material_pairs, shapes, bodies,
               joints, springs, forces] = scene;
  Timing endless = timing;
  endless.duration = 0;
  endless.range.reset();
  return {.inputs = SceneHasher::hash(unit, up, gravity, kill_bounds, materials, material_pairs, shapes, bodies, joints,
                                      springs, forces, start),
          .settings = SceneHasher::hash(endless, spelt_out(solver, timing.fps), sleep_enabled),
          .solver = std::string(solver_version())};
}

std::vector<std::string> body_digests(const SceneDescription& scene) {
  std::vector<std::string> shapes, digests;
  for (const Shape& shape : scene.shapes) shapes.push_back(SceneHasher::hash(shape));
  for (BodyDescription body : scene.bodies) {
    const std::string& shape = shapes[body.shape];
    Material material = scene.materials[body.material];
    material.name.clear(), material.colour.reset();
    body.shape = body.display = body.material = 0, body.pose = {};
    digests.push_back(SceneHasher::hash(body, shape, material));
  }
  return digests;
}

std::string surroundings_digest(const SceneDescription& scene) {
  std::string named;  // stands for the indices, which change when any body is added
  const auto name = [&](BodyId& body) {
    if (body != kNone) named += SceneHasher::hash(scene.bodies[std::exchange(body, 0)].name);
  };
  auto joints = scene.joints;
  auto springs = scene.springs;
  auto forces = scene.forces;
  auto pairs = scene.material_pairs;
  for (JointDescription& joint : joints) name(joint.a), name(joint.b);
  for (SpringDescription& spring : springs) name(spring.a), name(spring.b);
  for (ForceDescription& force : forces) {
    if (force.bodies) std::ranges::for_each(*force.bodies, name);
    if (auto* const attractor = std::get_if<Attractor>(&force.effect)) name(attractor->carrier);
  }
  for (MaterialPair& pair : pairs) {
    named += SceneHasher::hash(scene.materials[pair.a].name, scene.materials[pair.b].name);
    pair.a = pair.b = 0;
  }
  return SceneHasher::hash(scene.gravity, spelt_out(scene.solver, scene.timing.fps), joints, springs, forces, pairs,
                           named);
}

std::string changes_text(const Fingerprint& before, const Fingerprint& after) {
  std::vector<std::string> parts;
  if (before.inputs != after.inputs) parts.emplace_back("the inputs");
  if (before.settings != after.settings) parts.emplace_back("the settings");
  if (before.solver != after.solver) parts.emplace_back("the solver's version");
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    text += (i == 0 ? "" : i + 1 == parts.size() ? " and " : ", ") + parts[i];
  }
  return parts.empty() ? text : text + " changed";
}

}  // namespace kiln
