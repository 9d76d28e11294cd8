#include "core/build/physics/physics_import.h"

#include "core/build/bodies/motion.h"
#include "core/build/characters/character.h"
#include "core/build/physics/physics_bodies.h"
#include "core/build/physics/physics_joints.h"
#include "core/build/physics/physics_prefabs.h"
#include "core/geometry/shape_extent.h"

namespace kiln {
namespace {

class PhysicsImporter {
 public:
  PhysicsImporter(Import& import, const spec::Import& entry, const std::string& prefix, const Pose& frame,
                  SceneTables& tables, BuildContext& context)
      : import_(import),
        file_(import.file()),
        entry_(entry),
        prefix_(prefix),
        frame_(frame),
        tables_(tables),
        context_(context),
        maker_(import, entry, tables, context) {}

  PhysicsImport run() {
    for (const std::string& note : file_.physics->notes) context_.warn(entry_.origin, entry_.file->text + ": " + note);
    for (const ImportedNode& node : import_.nodes()) add_bodies(node);
    for (const auto& [first, second] : file_.physics->passing_nodes) let_pass(by_end_[first], by_end_[second]);
    for (const PhysicsFile::Joint& joint : file_.physics->joints) add_joint(joint);
    for (const std::uint32_t node : mesh_nodes(file_)) {
      if (is_skin_of_bodies(file_, node, maker_.carriers())) add_skin(node);
    }
    return std::move(result_);
  }

 private:
  // What came of a prefab.
  struct Owner {
    std::vector<BodyId> bodies;  // none if it is fractured
    Pose pose;                   // in the world
    BodyMass mass;
  };

  BodyId keep(PhysicsImport::Body body) {
    const spec::BodySettings& settings = body.node->settings->body;
    BodyDescription& own = body.description;
    const Pose placement = pose_of(entry_.placement);
    move_by(placement, own);
    if (!settings.velocity.given()) own.velocity = rotate(placement.rotation, own.velocity);
    if (!settings.angular_velocity.given()) own.angular_velocity = rotate(placement.rotation, own.angular_velocity);
    result_.ties.bodies.push_back(own.name);
    result_.bodies.push_back(std::move(body));
    return result_.bodies.size() - 1;
  }

  Remark remark_on(std::string subject) {
    return [this, subject = std::move(subject)](const std::string& what) {
      context_.warn(entry_.origin, subject + ": " + what);
    };
  }

  void let_pass(std::span<const BodyId> these, std::span<const BodyId> those) {
    for (const BodyId a : these) {
      for (const BodyId b : those) {
        if (a != b) result_.ties.passing_pairs.push_back({a, b});
      }
    }
  }

  void add_bodies(const ImportedNode& node) {
    BodyPortions made = maker_.make(node);
    Owner& owner = owners_[node.root] = {{}, frame_ * made.bodies[0].description.pose, made.mass};
    for (std::size_t i = 0; i < made.bodies.size(); ++i) {
      const BodyId id = keep(std::move(made.bodies[i]));
      if (is_precut(node.settings->body)) return;
      owner.bodies.push_back(id);
      for (const std::uint32_t end : made.ends[i]) by_end_[end].push_back(id);
    }
    let_pass(owner.bodies, owner.bodies);
    if (owner.mass.mass == 0) return;

    std::vector<JointDescription>& joints = result_.ties.joints;
    const BodyId main = owner.bodies[0];
    for (const BodyId other : std::span(owner.bodies).subspan(1)) {
      joints.push_back({result_.ties.bodies[other] + " (weld)", JointType::kFixed, other, main,
                        to_parent(owner.pose, owner.mass.centre)});
    }
    const BodyDescription& body = result_.bodies[main].description;
    const Quat to_world = frame_.rotation * conjugate(pose_of(entry_.placement).rotation);
    const Twist velocity{rotate(to_world, body.velocity), rotate(to_world, body.angular_velocity)};
    if (auto joint =
            joint_for_infinite_mass(owner.mass, owner.pose, velocity, remark_on(import_.label_of(node.root)))) {
      joint->name = body.name + " (infinite mass)";
      joint->a = main;
      joints.push_back(std::move(*joint));
    }
  }

  // Null for the world. A rigid body that the rules skip has no bodies.
  const Owner* owner_of(std::uint32_t node) {
    if (const std::uint32_t carrier = maker_.carriers()[node]; carrier != kNone) return &owners_[carrier];
    while (node != kNone && !owners_.contains(node)) node = file_.nodes[node].parent;
    return node == kNone ? nullptr : &owners_.at(node);
  }

  JointSide side_of(const PhysicsFile::JointEnd& end, const Owner* owner) const {
    const auto [pose, stretch] = import_.transform_of(end.node, std::nullopt);
    const Mat3& axes = import_.conversion().axes;
    const Pose in_node{stretch * (axes * end.frame.position * import_.conversion().scale),
                       to_quat(axes) * end.frame.rotation};
    JointSide side{owner == nullptr ? kNone : owner->bodies[0], frame_ * pose * in_node};
    if (owner == nullptr || owner->mass.mass == 0) return side;
    const Mat3 turn = to_matrix(owner->pose.rotation);
    side.inverse_mass = 1 / owner->mass.mass;
    side.inverse_inertia = turned_tensor(inverse(owner->mass.inertia), turn);
    side.size = length(bounds_of(context_.scene.shapes[result_.bodies[side.body].description.shape]).size());
    return side;
  }

  // A joint's `a` must be a body, and to swap its ends would change the frame that it is measured in.
  BodyId world_body() {
    if (world_body_ != kNone) return world_body_;
    static const spec::NodeSettings kNoSettings;
    static const ImportedNode kNoNode{{.settings = &kNoSettings}};
    return world_body_ = keep({{.name = prefix_ + entry_.file->text + " (world)",
                                .type = BodyType::kStatic,
                                .shape = add_shape({{{Sphere{kStandInRadius / context_.metres()}}}}, context_.scene),
                                .display = tables_.shapes.nothing(),
                                .groups = 0,
                                .collides_with = 0},
                               {},
                               &kNoNode});
  }

  void add_joint(const PhysicsFile::Joint& given) {
    const Remark remark = remark_on(entry_.file->text + ", joint " + in_quotes(given.name));
    const Owner *first = owner_of(given.ends[0].node), *second = owner_of(given.ends[1].node);
    if ((first != nullptr && first->bodies.empty()) || (second != nullptr && second->bodies.empty()))
      return remark("it is left out, since one of its bodies is skipped or fractured");
    std::array sides{side_of(given.ends[0], first), side_of(given.ends[1], second)};
    if (first == second || sides[0].inverse_mass + sides[1].inverse_mass == 0)
      return remark("it is left out, since it joins no dynamic body to anything else");
    if (second == nullptr) sides[1].body = world_body();

    std::vector<JointDescription> joints = joints_of(given, sides, maker_.size(), remark);
    // A joint keeps its own two bodies apart.
    const bool joins_all =
        !joints.empty() && first != nullptr && second != nullptr && first->bodies.size() + second->bodies.size() == 2;
    if (!given.collide && !joins_all && first != nullptr && second != nullptr) let_pass(first->bodies, second->bodies);
    for (JointDescription& joint : joints) {
      joint.name = prefixed(prefix_, joint.name);
      result_.ties.joints.push_back(std::move(joint));
    }
  }

  void add_skin(std::uint32_t node) {
    const ImportedNode skin{{.root = node, .parts = {node}}, {prefix_ + file_.nodes[node].name}};
    const Figure figure = import_.figure_of(std::array<const ImportedNode*, 1>{&skin}, frame_);
    const BoundSkeleton skeleton = bound_skeleton(figure);
    const std::uint32_t material = tables_.materials.find(entry_.node.body.material);
    const auto make = [&] {
      return played_character(figure, skeleton, figure.times(), {&material, 1}, context_.scene);
    };
    Character character = entry_.origin.blame(make, import_.label_of(node) + ": ");
    character.name = skin.names.own + "_armature";
    for (std::size_t bone = 0; bone < skeleton.nodes.size(); ++bone) {
      const std::uint32_t carrier = maker_.carriers()[skeleton.nodes[bone]];
      if (carrier == kNone || owners_[carrier].bodies.empty()) continue;
      character.bones[bone].body = owners_[carrier].bodies[0];
      character.bones[bone].to_body = to_affine(inverse(import_.transform_of(carrier, std::nullopt).pose)) *
                                      figure.transform_of(skeleton.nodes[bone], std::nullopt);
    }
    result_.ties.characters.push_back(std::move(character));
  }

  Import& import_;
  const MeshFile& file_;
  const spec::Import& entry_;
  const std::string& prefix_;
  const Pose& frame_;
  SceneTables& tables_;
  BuildContext& context_;
  PortionMaker maker_;
  PhysicsImport result_;
  std::map<std::uint32_t, Owner> owners_;                // by root
  std::map<std::uint32_t, std::vector<BodyId>> by_end_;  // of the file's passing nodes
  BodyId world_body_ = kNone;
};

}  // namespace

PhysicsImport import_physics(Import& import, const spec::Import& entry, const std::string& prefix, const Pose& frame,
                             SceneTables& tables, BuildContext& context) {
  forbid_together(entry.ragdoll, entry.physics);
  const Vec3 scale = scale_of(entry.conventions.scale);
  if (min_component(scale) != max_component(scale) || scale.x <= 0)
    entry.conventions.scale.fail("joints and inertias cannot be stretched or mirrored; give one positive number");
  return PhysicsImporter(import, entry, prefix, frame, tables, context).run();
}

}  // namespace kiln
