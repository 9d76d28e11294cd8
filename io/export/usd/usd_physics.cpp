#include "io/export/usd/usd_physics.h"

#include <set>

#include "core/base/error.h"
#include "core/rigid/inertia.h"
#include "core/scene/stored_state.h"
#include "core/subsystem/obstacle.h"
#include "core/text/text.h"
#include "io/export/appearance.h"
#include "io/export/usd/physics_prims.h"
#include "io/export/usd/prim_names.h"
#include "io/export/usd/usd_stage.h"

namespace kiln {
namespace {

std::string path_of(const std::string& scope, const std::string& name) {
  return "</" + kUsdRoot + "/" + scope + "/" + name + ">";
}

std::string as_text(const std::string& text) { return text; }

class PhysicsSink : public FrameSink {
 public:
  PhysicsSink(AtomicFile& file, ExportOptions options)
      : file_(file), options_(std::move(options)), scene_(*options_.settled.scene) {}

  void begin(const Shot& shot) override { shot_ = &shot; }
  void add(const Frame& frame) override { frame_ = frame; }

  void finish() override {
    UsdStage stage(file_, *shot_, options_);
    for (BodyId id = 0; id < scene_.bodies.size(); ++id) paths_.push_back(path_of("bodies", stage.body_name(id)));
    materials_ = prim_names_of(scene_.materials);
    ShotExtent extent(*shot_);
    extent.add(frame_);

    stage.write_header(kUsdRoot);
    stage.open_prim("def Xform", kUsdRoot, std::array{"kind = " + usd_string("component")});
    write_scene(stage);
    stage.write_shapes(extent.plane_half_size(), [&](BodyId id) { return is_present(id); });
    write_collider_shapes(stage);
    write_bodies(stage);
    write_joints(stage);
    write_groups(stage);
    write_physics_materials(stage);
    stage.write_materials();
    stage.close();
    stage.finish();
    warn_of_losses();
  }

 private:
  bool is_present(BodyId id) const { return id == kNone || frame_.bodies[id].present; }
  bool collides(BodyId id) const { return is_present(id) && is_tangible(scene_.bodies[id]); }

  std::string collider_name(const BodyDescription& body) const {
    return (body.type == BodyType::kDynamic ? "moving_" : "fixed_") + std::to_string(body.shape);
  }

  void write_scene(UsdStage& stage) const {
    stage.open_prim("def PhysicsScene", "physics");
    if (scene_.gravity != Vec3{})
      stage.set("vector3f physics:gravityDirection", usd_float3(normalized(scene_.gravity)));
    stage.set("float physics:gravityMagnitude", usd_float(length(scene_.gravity)));
    stage.close();
  }

  void write_collider_shapes(UsdStage& stage) const {
    stage.open_prim("class Scope", "colliders");
    std::set<std::string> written;
    for (BodyId id = 0; id < scene_.bodies.size(); ++id) {
      const BodyDescription& body = scene_.bodies[id];
      if (!collides(id) || !written.insert(collider_name(body)).second) continue;
      stage.open_prim("def Xform", collider_name(body));
      stage.set("uniform token purpose", usd_string("guide"));
      write_colliders(stage, scene_.shapes[body.shape], body.type == BodyType::kDynamic);
      stage.close();
    }
    stage.close();
  }

  static void write_dynamics(UsdStage& stage, const BodyInertia& inertia, const BodySample& sample) {
    stage.set("point3f physics:centerOfMass", usd_float3(inertia.frame.position));
    stage.set("float3 physics:diagonalInertia", usd_float3(inertia.moments));
    stage.set("float physics:mass", usd_float(inertia.mass));
    stage.set("quatf physics:principalAxes", usd_quatf(inertia.frame.rotation));
    if (sample.asleep) return stage.set("uniform bool physics:startsAsleep", "1");
    stage.set("vector3f physics:angularVelocity", usd_float3(sample.angular_velocity * (180 / kPi)));
    stage.set("vector3f physics:velocity", usd_float3(sample.velocity));
  }

  void write_bodies(UsdStage& stage) const {
    const std::vector<BodyInertia> inertias = body_inertias(scene_);
    std::map<BodyId, std::vector<std::string>> passed;
    for (const auto& [a, b] : scene_.passing_pairs) {
      if (collides(a) && collides(b)) passed[a].push_back(paths_[b]);
    }
    stage.open_prim("def Scope", "bodies");
    for (BodyId id = 0; id < scene_.bodies.size(); ++id) {
      if (!is_present(id)) continue;
      const BodyDescription& body = scene_.bodies[id];
      std::vector<std::string> schemas, metadata{"displayName = " + usd_string(body.name)};
      if (body.type != BodyType::kStatic) schemas.emplace_back("PhysicsRigidBodyAPI");
      if (body.type == BodyType::kDynamic) schemas.emplace_back("PhysicsMassAPI");
      if (passed.contains(id)) schemas.emplace_back("PhysicsFilteredPairsAPI");
      if (!schemas.empty()) metadata.push_back(usd_schemas(schemas));
      stage.open_prim("def Xform", stage.body_name(id), metadata);
      if (body.type == BodyType::kDynamic) write_dynamics(stage, inertias[id], frame_.bodies[id]);
      if (body.type == BodyType::kKinematic) stage.set("bool physics:kinematicEnabled", "1");
      if (passed.contains(id)) stage.set("rel physics:filteredPairs", usd_array(passed.at(id), as_text));
      write_placement(stage, frame_.bodies[id].pose);
      stage.write_mesh_reference(shot_->bodies[id]);
      if (collides(id)) {
        stage.open_prim("def Xform", "collider",
                        std::array{usd_schemas({"MaterialBindingAPI"}),
                                   "prepend references = " + path_of("colliders", collider_name(body))});
        stage.set("rel material:binding:physics", path_of("physicsMaterials", materials_[body.material]));
        stage.close();
      }
      stage.close();
    }
    stage.close();
  }

  void write_joints(UsdStage& stage) {
    std::set<std::uint32_t> broken;
    for (const StoredJoint& stored : options_.settled.state->joints) {
      if (stored.broken) broken.insert(stored.joint);
    }
    std::vector<std::string> names;
    for (const JointDescription& joint : scene_.joints)
      names.push_back(joint.name.empty() ? "glue_" + std::to_string(names.size()) : joint.name);
    names = prim_names(names);
    stage.open_prim("def Scope", "joints");
    for (std::uint32_t index = 0; index < scene_.joints.size(); ++index) {
      const JointDescription& joint = scene_.joints[index];
      if (broken.contains(index) || !is_present(joint.a) || !is_present(joint.b)) continue;
      if (const std::string_view lost = what_usd_lacks(joint); !lost.empty()) losses_.emplace(lost, joint.name);
      if (joint.type != JointType::kGear) write_joint(stage, names[index], joint, scene_, paths_);
    }
    stage.close();
  }

  // One for each pair of `groups` and `collides_with`, if anything is kept apart.
  void write_groups(UsdStage& stage) const {
    struct Group {
      std::uint64_t groups = 0, collides_with = 0;
      std::vector<std::string> members;
    };
    std::vector<Group> groups;
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> indices;
    for (BodyId id = 0; id < scene_.bodies.size(); ++id) {
      if (!collides(id)) continue;
      const BodyDescription& body = scene_.bodies[id];
      const auto [entry, is_new] = indices.try_emplace({body.groups, body.collides_with}, groups.size());
      if (is_new) groups.push_back({body.groups, body.collides_with});
      groups[entry->second].members.push_back(paths_[id]);
    }
    stage.open_prim("def Scope", "groups");
    for (std::size_t i = 0; i < groups.size(); ++i) {
      std::vector<std::string> filtered;
      for (std::size_t other = 0; other < groups.size(); ++other) {
        if (!groups_meet(groups[i], groups[other]))
          filtered.push_back(path_of("groups", "group_" + std::to_string(other)));
      }
      if (filtered.empty()) continue;
      stage.open_prim("def PhysicsCollisionGroup", "group_" + std::to_string(i));
      stage.set("rel collection:colliders:includes", usd_array(groups[i].members, as_text));
      stage.set("rel physics:filteredGroups", usd_array(filtered, as_text));
      stage.close();
    }
    stage.close();
  }

  void write_physics_materials(UsdStage& stage) {
    std::set<std::uint32_t> used;
    for (BodyId id = 0; id < scene_.bodies.size(); ++id) {
      if (collides(id)) used.insert(scene_.bodies[id].material);
    }
    stage.open_prim("def Scope", "physicsMaterials");
    for (const std::uint32_t index : used) {
      const Material& material = scene_.materials[index];
      stage.open_prim("def Material", materials_[index], std::array{usd_schemas({"PhysicsMaterialAPI"})});
      stage.set("float physics:dynamicFriction", usd_float(material.surface.friction));
      stage.set("float physics:restitution", usd_float(material.surface.restitution));
      stage.set("float physics:staticFriction", usd_float(material.surface.static_friction));
      stage.close();
      if (material.surface.rolling_resistance + material.surface.spinning_resistance > 0)
        losses_.emplace("rolling and spinning resistance", material.name);
      if (material.linear_damping + material.angular_damping > 0) losses_.emplace("damping", material.name);
    }
    stage.close();
  }

  void warn_of_losses() {
    for (const BodyDescription& body : scene_.bodies) {
      if (body.keys.size() > 1) losses_.emplace("keyframes", body.name);
      if (body.surface_velocity != Vec3{}) losses_.emplace("conveyors", body.name);
    }
    for (const Trigger& trigger : scene_.triggers) losses_.emplace("triggers", scene_.bodies[trigger.body].name);
    for (const ShotDeformable& item : shot_->deformables) losses_.emplace("deformables", item.name);
    if (!scene_.springs.empty()) losses_.emplace("springs", "");
    if (!scene_.forces.empty()) losses_.emplace("forces and gravity factors", "");
    if (!scene_.material_pairs.empty()) losses_.emplace("material pairs", "");
    for (const auto& [what, first] : losses_) {
      options_.warn(file_.path().string() + " lacks the scene's " + what +
                    (first.empty() ? "" : ", as in " + in_quotes(first)) + "; add that in the engine that loads it");
    }
  }

  AtomicFile& file_;
  ExportOptions options_;
  const SceneDescription& scene_;
  const Shot* shot_ = nullptr;
  Frame frame_;
  std::vector<std::string> paths_, materials_;  // by body; prim names by material
  std::map<std::string, std::string> losses_;   // each with the first that has it
};

}  // namespace

std::unique_ptr<FrameSink> make_usd_physics_sink(AtomicFile& file, const ExportOptions& options) {
  if (options.settled.scene == nullptr)
    throw InputError(
        "--usd-layout physics holds a scene at rest, so it is for kiln settle; use that, or another layout");
  return std::make_unique<PhysicsSink>(file, options);
}

}  // namespace kiln
