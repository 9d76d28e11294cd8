#include "io/scene/read_connections.h"

#include <set>

#include "io/scene/read_forces.h"
#include "io/scene/read_joints.h"
#include "io/scene/read_springs.h"

namespace kiln {
namespace {

void read_joints_and_springs(const JsonValue& root, SceneContext& context) {
  if (const auto joints = root.find("joints")) read_joints(*joints, context);
  if (const auto springs = root.find("springs")) read_springs(*springs, context);
}

// An included file's joints and springs are read in a scene of its own, with the names and the frame that it knows,
// and are then carried over.
void read_included(const SceneFiles::File& file, std::set<std::string>& joint_names, SceneContext& context) {
  SceneDescription& scene = context.scene;
  SceneContext own{{.unit = scene.unit, .up = scene.up, .gravity = scene.gravity, .timing = scene.timing}};
  auto body = std::ranges::lower_bound(scene.bodies, file.prefix, {}, &BodyDescription::name);
  const auto first_id = static_cast<BodyId>(body - scene.bodies.begin());
  for (; body != scene.bodies.end() && body->name.starts_with(file.prefix); ++body) {
    BodyDescription& copy = own.scene.bodies.emplace_back(*body);
    copy.name.erase(0, file.prefix.size());
    copy.pose = inverse(file.pose) * copy.pose;
  }
  read_joints_and_springs(file.root, own);

  const auto carried = [&](BodyId id) { return id == kNone ? kNone : first_id + id; };
  for (JointDescription& joint : own.scene.joints) {
    joint.name.insert(0, file.prefix);
    while (!joint_names.insert(joint.name).second) joint.name += '_';
    for (BodyId* id : {&joint.a, &joint.b}) *id = carried(*id);
    for (Vec3* point : {&joint.anchor, &joint.anchor_b}) *point = to_parent(file.pose, *point);
    for (Vec3* axis : {&joint.axis, &joint.second_axis}) *axis = rotate(file.pose.rotation, *axis);
    scene.joints.push_back(std::move(joint));
  }
  for (SpringDescription& spring : own.scene.springs) {
    for (BodyId* id : {&spring.a, &spring.b}) *id = carried(*id);
    for (Vec3* point : {&spring.anchor_a, &spring.anchor_b}) *point = to_parent(file.pose, *point);
    scene.springs.push_back(spring);
  }
  context.warnings.insert(context.warnings.end(), own.warnings.begin(), own.warnings.end());
}

}  // namespace

void read_connections(const SceneFiles& files, SceneContext& context) {
  read_joints_and_springs(files.all().front().root, context);
  std::set<std::string> joint_names;
  for (const JointDescription& joint : context.scene.joints) joint_names.insert(joint.name);
  for (const SceneFiles::File& file : std::span(files.all()).subspan(1)) {
    if (file.root.has("joints") || file.root.has("springs")) read_included(file, joint_names, context);
  }
  for (const SceneFiles::File& file : files.all()) {
    const auto forces = file.root.find("forces");
    if (!forces) continue;
    if (!file.prefix.empty() || file.pose != Pose{}) {
      forces->fail("forces cannot be included under a name, a position or a rotation; move them to the main scene");
    }
    read_forces(*forces, context);
  }
}

}  // namespace kiln
