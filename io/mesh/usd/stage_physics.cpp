#include "io/mesh/usd/stage_physics.h"

#include <unordered_map>
#include <utility>

#include "core/base/error.h"
#include "core/build/bodies/prefabs.h"
#include "core/build/joints/freedom.h"
#include "io/mesh/usd/remarks.h"
#include "io/mesh/usd/stage_joints.h"

namespace kiln::usd {
namespace {

using Form = PhysicsFile::Form;

constexpr Range kAmount{0, kLargestNumber}, kCoefficient{0, 1e6};

// Some programs save a range of a million frames in every stage.
constexpr double kLongestShot = 600;  // s

PhysicsFile::Geometry geometry_in(const Reply& shape) {
  const std::string type = shape.at("type");
  const int axis = shape.at("axis").get<std::string>().at(0) - 'X';
  if (type == "Cube") return {Form::kBox, splat(shape.at("size").get<double>())};
  if (type == "Plane") return {.form = Form::kPlane, .size = {kInfinity, 0, kInfinity}, .axis = axis};
  const double radius = shape.value("radius", 0.0);
  return {.form = type == "Sphere" || type == "Capsule" ? Form::kCapsule : Form::kCone,
          .radius = shape.value("radiusBottom", radius),
          .top_radius = type == "Cone" ? 0 : shape.value("radiusTop", radius),
          .height = shape.value("height", 0.0),
          .axis = axis};
}

CombineRule rule_named(const std::string& word) {
  if (word == "min") return CombineRule::kMin;
  if (word == "max") return CombineRule::kMax;
  return word == "multiply" ? CombineRule::kProduct : CombineRule::kDefault;
}

class StagePhysics {
 public:
  StagePhysics(const Reply& given, const MeshFile& model, PhysicsFile& physics)
      : given_(given), model_(model), physics_(physics), kilograms_(given.at("kilograms")) {
    for (std::uint32_t node = 0; node < model.nodes.size(); ++node) nodes_.emplace(model.nodes[node].path, node);
    for (const Reply& prim : given.at("prims")) prims_.emplace_back(prim);
  }

  void read() {
    if (!(kilograms_ > 0 && kilograms_ < kLargestNumber))
      throw InputError("its kilogramsPerUnit must be above 0; mend it");
    set_times();
    for (PhysicsPrim& prim : prims_) {
      if (prim.has("PhysicsMaterialAPI")) add_material(prim);
    }
    for (PhysicsPrim& prim : prims_) add(prim);
    add_passing_filters();
    for (PhysicsPrim& prim : prims_) {
      if (prim.has("PhysicsArticulationRootAPI")) add_articulation(prim);
      for (const std::string& remark : prim.remarks()) remarks_.add(prim.path(), remark);
    }
    for (const std::string& note : remarks_.notes()) physics_.notes.push_back(one_line(note));
    if (!physics_.bodies.empty() || !physics_.colliders.empty()) return;
    throw InputError("it has no rigid bodies and no colliders, and kiln takes no other physics from USD" +
                     (physics_.notes.empty() ? "" : " (" + joined(physics_.notes, "; ") + ")"));
  }

 private:
  void set_times() {
    const double fps = given_.at("fps"), seconds = given_.at("seconds");
    if (!kFpsRange.holds(fps)) return;
    physics_.fps = fps;
    if (model_.start_seconds) physics_.start_frame = std::round(*model_.start_seconds * fps);
    if (seconds > 0 && seconds <= kLongestShot) physics_.duration = seconds;
  }

  void add(PhysicsPrim& prim) {
    const auto found = nodes_.find(prim.path());
    if (prim.has("PhysicsMaterialAPI") && found == nodes_.end()) return;
    if (found == nodes_.end())
      return remarks_.add(prim.path(), "left out, as it is a prototype or a part of a material");
    const std::uint32_t node = found->second;
    const bool is_body = prim.has("PhysicsRigidBodyAPI") && prim.flag("physics:rigidBodyEnabled", true);
    const PhysicsFile::Mass mass = mass_in(prim);
    if (is_body) add_body(prim, node, mass);
    if (prim.has("PhysicsCollisionAPI") && prim.flag("physics:collisionEnabled", true))
      add_collider(prim, node, is_body ? PhysicsFile::Mass{} : mass);
    if (prim.type() == "PhysicsScene") add_scene(prim);
    if (is_joint(prim) && prim.flag("physics:jointEnabled", true)) add_joint(prim);
    if (!prim.has("PhysicsFilteredPairsAPI")) return;
    for (const std::string& other : prim.targets("physics:filteredPairs"))
      physics_.passing_nodes.push_back({node, node_at(prim, "physics:filteredPairs", other)});
  }

  std::uint32_t node_at(const PhysicsPrim& prim, const std::string& relationship, const std::string& path) const {
    const auto found = nodes_.find(path);
    if (found == nodes_.end())
      prim.fail("its " + relationship + " is " + path + ", which is not on the stage; mend it");
    return found->second;
  }

  void add_scene(PhysicsPrim& prim) {
    if (physics_.gravity) return remarks_.add(prim.path(), "left out, as all is simulated in the first PhysicsScene");
    const Vec3 down = transposed_times(*model_.to_y_up, -kUnitY);
    const double magnitude = prim.number("physics:gravityMagnitude", -1, {-kInfinity, kLargestNumber});
    physics_.gravity = normalized_or(prim.vector("physics:gravityDirection").value_or(down), down) *
                       (magnitude < 0 ? 9.81 / *model_.metres : magnitude);
  }

  std::optional<double> amount_in(PhysicsPrim& prim, const char* name) const {
    const double value = prim.number(name, 0, kAmount);
    return value > 0 ? std::optional(value * kilograms_) : std::nullopt;
  }

  void add_material(PhysicsPrim& prim) {
    materials_[prim.path()] = physics_.materials.size();
    physics_.materials.push_back({prim.path(), prim.number("physics:dynamicFriction", 0, kCoefficient),
                                  prim.number("physics:staticFriction", 0, kCoefficient),
                                  prim.number("physics:restitution", 0, {0, 1}), amount_in(prim, "physics:density"),
                                  rule_named(prim.token("physxMaterial:frictionCombineMode", "")),
                                  rule_named(prim.token("physxMaterial:restitutionCombineMode", ""))});
  }

  PhysicsFile::Mass mass_in(PhysicsPrim& prim) {
    if (!prim.has("PhysicsMassAPI")) return {};
    PhysicsFile::Mass mass{amount_in(prim, "physics:mass"),
                           amount_in(prim, "physics:density"),
                           prim.vector("physics:centerOfMass"),
                           {},
                           prim.rotation("physics:principalAxes")};
    const Vec3 moments = prim.vector("physics:diagonalInertia").value_or(Vec3{});
    if (min_component(moments) > 0) {
      mass.moments = moments * kilograms_;
    } else if (moments != Vec3{}) {
      remarks_.add(prim.path(), "its diagonalInertia is left out, as a part of it is not above 0");
    }
    return mass;
  }

  // Velocities are in the space that the prim's own transform is in, which is its parent's.
  void add_body(PhysicsPrim& prim, std::uint32_t node, const PhysicsFile::Mass& mass) {
    if (transforms_.empty()) transforms_ = rest_transforms(model_);
    const Quat turn = split(transforms_[model_.nodes[node].parent]).pose.rotation;
    PhysicsFile::Body& body = physics_.bodies.emplace_back(
        PhysicsFile::Body{node, prim.flag("physics:kinematicEnabled", false), prim.flag("physics:startsAsleep", false),
                          mass, rotate(turn, prim.vector("physics:velocity").value_or(Vec3{})),
                          rotate(turn, prim.vector("physics:angularVelocity").value_or(Vec3{})) * kRadiansInDegree,
                          prim.flag("physxRigidBody:disableGravity", false) ? 0.0 : 1.0});
    if (body.is_kinematic && (body.velocity != Vec3{} || body.angular_velocity != Vec3{})) {
      remarks_.add(prim.path(), "its velocity is left out, as a kinematic body follows its animation");
      body.velocity = body.angular_velocity = {};
    }
    if (!body.is_kinematic && is_animated(node))
      remarks_.add(prim.path(), "its animation is left out, as it is simulated; set kinematicEnabled to play it");
  }

  bool is_animated(std::uint32_t node) const {
    if (model_.clips.empty()) return false;
    const std::vector<MeshFile::Channel>& channels = model_.clips[0].channels;
    const auto own = std::ranges::lower_bound(channels, node, {}, &MeshFile::Channel::node);
    return own != channels.end() && own->node == node && own->transform;
  }

  // kiln collides with a concave mesh as it is, so it needs no decomposition, simplification or distance field.
  std::optional<PhysicsFile::Geometry> geometry_of(PhysicsPrim& prim, std::uint32_t node) const {
    const std::string form = prim.has("PhysicsMeshCollisionAPI") ? prim.token("physics:approximation", "") : "";
    if (const Reply& shape = prim.given().at("shape"); !shape.is_null()) return geometry_in(shape);
    const MeshFile::Node& own = model_.nodes[node];
    if (own.surfaces.empty() && own.hidden_surfaces.empty()) return std::nullopt;
    PhysicsFile::Geometry geometry{.surface = (own.surfaces.empty() ? own.hidden_surfaces : own.surfaces)[0]};
    if (form == "convexHull") geometry.as = MeshForm::kHull;
    if (form == "boundingCube") geometry.as = MeshForm::kBox;
    if (form == "boundingSphere") geometry.as = MeshForm::kSphere;
    return geometry;
  }

  void add_collider(PhysicsPrim& prim, std::uint32_t node, const PhysicsFile::Mass& mass) {
    const std::optional<PhysicsFile::Geometry> geometry = geometry_of(prim, node);
    if (!geometry) return remarks_.add(prim.path(), "it does not collide, as it is neither a mesh nor a simple shape");
    const auto material = materials_.find(prim.given().at("material").get<std::string>());
    const auto groups = prim.given().at("groups").get<std::vector<std::uint32_t>>();
    physics_.colliders.push_back({node, *geometry, material == materials_.end() ? kNone : material->second,
                                  groups.empty() ? kNone : filters_.try_emplace(groups, filters_.size()).first->second,
                                  prim.has("PhysxTriggerAPI") ? node : kNone, mass});
  }

  void add_joint(PhysicsPrim& prim) {
    PhysicsFile::Joint joint = joint_in(prim, kilograms_);
    for (int end = 0; end < 2; ++end) {
      const std::string name = "physics:body" + std::to_string(end);
      if (const std::vector<std::string> targets = prim.targets(name); !targets.empty())
        joint.ends[end].node = node_at(prim, name, targets[0]);
    }
    physics_.joints.push_back(std::move(joint));
  }

  // Colliders pass if any of their groups do.
  void add_passing_filters() {
    const auto passing = given_.at("passing_groups").get<std::set<std::array<std::uint32_t, 2>>>();
    for (const auto& first : filters_) {
      for (const auto& second : filters_) {
        const auto passes_one = [&](std::uint32_t a) {
          return std::ranges::any_of(second.first, [&](std::uint32_t b) { return passing.contains({a, b}); });
        };
        if (std::ranges::any_of(first.first, passes_one))
          physics_.passing_filters.push_back({first.second, second.second});
      }
    }
  }

  // Its links are the bodies at or below it, or at its ends if it is a joint, and all that is jointed to those.
  void add_articulation(PhysicsPrim& prim) {
    const bool for_physx = prim.flag("physxArticulation:enabledSelfCollisions", true);
    if (prim.flag("newton:selfCollisionEnabled", for_physx)) return;
    const auto is_within = [root = prim.path() + "/"](const std::string& path) {
      return (path + "/").starts_with(root);
    };
    std::set<std::uint32_t> bodies, links;
    for (const PhysicsFile::Body& body : physics_.bodies) {
      bodies.insert(body.node);
      if (is_within(model_.nodes[body.node].path)) links.insert(body.node);
    }
    for (std::size_t known = kNone; std::exchange(known, links.size()) != links.size();) {
      for (const PhysicsFile::Joint& joint : physics_.joints) {
        const auto [a, b] = std::pair(joint.ends[0].node, joint.ends[1].node);
        if (!is_within(joint.name) && !links.contains(a) && !links.contains(b)) continue;
        for (const std::uint32_t end : {a, b}) {
          if (bodies.contains(end)) links.insert(end);
        }
      }
    }
    for (auto a = links.begin(); a != links.end(); ++a) {
      for (auto b = links.begin(); b != a; ++b) physics_.passing_nodes.push_back({*a, *b});
    }
  }

  const Reply& given_;
  const MeshFile& model_;
  PhysicsFile& physics_;
  double kilograms_;  // in the stage's unit of mass
  std::vector<PhysicsPrim> prims_;
  std::vector<Affine> transforms_;
  std::unordered_map<std::string, std::uint32_t> nodes_, materials_;  // by path
  std::map<std::vector<std::uint32_t>, std::uint32_t> filters_;       // by their collision groups
  Remarks remarks_;
};

}  // namespace

std::shared_ptr<const PhysicsFile> physics_in(const Reply& given, const MeshFile& model) {
  if (given.is_null()) return nullptr;
  PhysicsFile physics;
  try {
    StagePhysics(given, model, physics).read();
  } catch (const InputError& error) {
    physics.fault = model.files[0] + ": " + one_line(error.what());
  }
  return std::make_shared<const PhysicsFile>(std::move(physics));
}

}  // namespace kiln::usd
