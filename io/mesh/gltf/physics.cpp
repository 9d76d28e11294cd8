#include "io/mesh/gltf/physics.h"

#include <set>

#include "core/base/error.h"
#include "core/build/bodies/prefabs.h"
#include "io/json/json_document.h"
#include "io/mesh/gltf/physics_parts.h"

namespace kiln::gltf {
namespace {

std::optional<JsonValue> extension_in(const JsonValue& object, std::string_view name) {
  const std::optional<JsonValue> extensions = object.find("extensions");
  return extensions && extensions->is_object() ? extensions->find(name) : std::nullopt;
}

std::uint32_t index_below(const std::optional<JsonValue>& given, std::size_t count) {
  if (!given) return kNone;
  if (count == 0) given->fail("it refers to a list that is empty or missing; export the file again");
  return given->integer(0, static_cast<std::int64_t>(count) - 1);
}

class PhysicsReader {
 public:
  PhysicsReader(const JsonValue& root, const Hierarchy& hierarchy, const MeshFile& model, ColliderMeshes& meshes,
                PhysicsFile& physics)
      : root_(root),
        hierarchy_(hierarchy),
        model_(model),
        meshes_(meshes),
        physics_(physics),
        shared_(extension_in(root, kRigidBodies)),
        nodes_(items_at(root, "nodes")),
        shapes_(items_at(extension_in(root, "KHR_implicit_shapes"), "shapes")),
        filters_(items_at(shared_, "collisionFilters")),
        joints_(items_at(shared_, "physicsJoints")),
        transforms_(rest_transforms(model)) {}

  void read(const std::string& stem) {
    for (const JsonValue& given : items_at(shared_, "physicsMaterials")) {
      const std::string name = stem + "_" + std::to_string(physics_.materials.size());
      physics_.materials.emplace_back(physics_material(given)).name = name;
    }
    physics_.passing_filters = passing_filters(filters_);
    for (const MeshFile::Clip& clip : model_.clips) {
      for (const MeshFile::Channel& channel : clip.channels) {
        if (channel.transform && !channel.times.empty()) animated_.insert(channel.node);
      }
    }
    for (std::uint32_t node = 1; node < hierarchy_.shown; ++node) {  // a compound trigger comes before its parts
      const std::optional<JsonValue> own = extension_in(nodes_[model_.nodes[node].index_in_file], kRigidBodies);
      if (!own) continue;
      if (const auto motion = own->find("motion")) add_body(node, *motion);
      if (const auto collider = own->find("collider")) add_collider(node, *collider, kNone);
      if (const auto trigger = own->find("trigger")) add_trigger(node, *trigger);
      if (const auto joint = own->find("joint")) add_joint(node, *joint);
    }
    note_behaviour();
  }

 private:
  void note(std::uint32_t node, const std::string& what) {
    physics_.notes.push_back("node " + in_quotes(model_.nodes[node].name) + ": " + what);
  }

  std::uint32_t node_at(const JsonValue& index) const {
    const std::uint32_t node = hierarchy_.nodes[index_below(index, nodes_.size())];
    if (node >= hierarchy_.shown) index.fail("this node is not in the scene; add it, or remove what refers to it");
    return node;
  }

  void add_body(std::uint32_t node, const JsonValue& motion) {
    const Mat3 turn = to_matrix(split(transforms_[node]).pose.rotation);
    physics_.bodies.push_back({.node = node,
                               .is_kinematic = motion.boolean_or("isKinematic", false) || animated_.contains(node),
                               .mass = motion_mass(motion),
                               .velocity = turn * motion.vec3_or("linearVelocity", {}),
                               .angular_velocity = turn * motion.vec3_or("angularVelocity", {}),
                               .gravity_factor = motion.number_or("gravityFactor", 1, {-1e6, 1e6})});
  }

  std::optional<PhysicsFile::Geometry> geometry_of(std::uint32_t node, const JsonValue& given) {
    given.forbid_together("shape", "node");
    if (!given.has("node")) {
      const JsonValue& shape = shapes_[index_below(given.at("shape"), shapes_.size())];
      const std::optional<PhysicsFile::Geometry> geometry = implicit_shape(shape);
      if (!geometry) note(node, "its shape is left out, as kiln knows no " + in_quotes(shape.at("type").text()));
      return geometry;
    }
    const std::uint32_t source = index_below(given.at("node"), nodes_.size());
    if (nodes_[source].has("skin") || nodes_[source].has("weights"))
      note(node, "its collider is the mesh as it is stored, without its skin or morph weights");
    PhysicsFile::Geometry geometry{.surface = meshes_.surface_of(static_cast<int>(source))};
    if (given.boolean_or("convexHull", false)) geometry.as = MeshForm::kHull;
    if (geometry.surface != kNone) return geometry;
    note(node, "its shape is left out, as the node that gives it has no faces");
    return std::nullopt;
  }

  void add_collider(std::uint32_t node, const JsonValue& given, std::uint32_t trigger) {
    if (const std::optional<PhysicsFile::Geometry> geometry = geometry_of(node, given.at("geometry"))) {
      physics_.colliders.push_back({node, *geometry,
                                    index_below(given.find("physicsMaterial"), physics_.materials.size()),
                                    index_below(given.find("collisionFilter"), filters_.size()), trigger});
    }
  }

  void add_trigger(std::uint32_t node, const JsonValue& given) {
    const std::uint32_t whole = compounds_.try_emplace(node, node).first->second;
    for (const JsonValue& index : items_at(given, "nodes")) {
      std::uint32_t above = node_at(index);
      compounds_[above] = whole;
      while (above != kNone && above != node) above = model_.nodes[above].parent;
      if (above == kNone) index.fail("a part of a trigger must be below its node; move it there");
    }
    if (!given.has("nodes")) add_collider(node, given, whole);
  }

  void add_joint(std::uint32_t node, const JsonValue& given) {
    PhysicsFile::Joint joint = physics_joint(joints_[index_below(given.at("joint"), joints_.size())]);
    joint.name = model_.nodes[node].name;
    if (const int uses = ++joint_names_[joint.name]; uses > 1) joint.name += "_" + std::to_string(uses);
    joint.ends = {{{node}, {node_at(given.at("connectedNode"))}}};
    joint.collide = given.boolean_or("enableCollision", false);
    physics_.joints.push_back(std::move(joint));
  }

  void note_behaviour() {
    if (extension_in(root_, "KHR_interactivity")) physics_.notes.emplace_back("its KHR_interactivity is not run");
    for (const JsonValue& animation : items_at(root_, "animations")) {
      for (const JsonValue& channel : items_at(animation, "channels")) {
        const auto pointer = extension_in(channel.at("target"), "KHR_animation_pointer");
        if (pointer && pointer->at("pointer").text().find(kRigidBodies) != std::string::npos)
          physics_.notes.push_back("the animation of " + in_quotes(pointer->at("pointer").text()) + " is left out");
      }
    }
  }

  JsonValue root_;
  const Hierarchy& hierarchy_;
  const MeshFile& model_;
  ColliderMeshes& meshes_;
  PhysicsFile& physics_;
  std::optional<JsonValue> shared_;
  std::vector<JsonValue> nodes_, shapes_, filters_, joints_;
  std::vector<Affine> transforms_;
  std::set<std::uint32_t> animated_;
  std::map<std::uint32_t, std::uint32_t> compounds_;  // the trigger that a node is part of
  std::map<std::string, int> joint_names_;
};

}  // namespace

std::shared_ptr<const PhysicsFile> read_physics(std::string json, const std::filesystem::path& file,
                                                const Hierarchy& hierarchy, const MeshFile& model,
                                                ColliderMeshes& meshes) {
  PhysicsFile physics{.bare_radius = 0.5};  // the default sphere
  try {
    const JsonDocument document(std::move(json), file);
    PhysicsReader(document.root(), hierarchy, model, meshes, physics).read(file.stem().string());
    if (physics.bodies.empty() && physics.colliders.empty() && physics.notes.empty()) return nullptr;
  } catch (const InputError& error) {
    physics.fault = error.what();
  }
  return std::make_shared<const PhysicsFile>(std::move(physics));
}

}  // namespace kiln::gltf
