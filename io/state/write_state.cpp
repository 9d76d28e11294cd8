#include "io/json/json_text.h"
#include "io/scene/keywords.h"
#include "io/state/state_file.h"
#include "io/state/stored_joints.h"

namespace kiln {
namespace {

JsonLine line_for(const StoredBody& body, const SceneDescription& scene) {
  const Quat& q = body.pose.rotation;
  JsonLine line;
  line.text("name", scene.bodies[body.body].name).vec3("position", body.pose.position);
  line.object("rotation", JsonLine().numbers("xyzw", {q.x, q.y, q.z, q.w})).boolean("asleep", body.asleep);
  if (body.velocity != Vec3{}) line.vec3("velocity", body.velocity);
  if (body.angular_velocity != Vec3{}) line.vec3("angular_velocity", body.angular_velocity);
  if (!body.present) line.boolean("present", false);
  return line;
}

JsonLine line_for(const StoredContact& contact, const SceneDescription& scene) {
  JsonLine line;
  line.text("a", scene.bodies[contact.a].name).text("b", scene.bodies[contact.b].name);
  if (contact.part_a != 0) line.number("part_a", contact.part_a);
  if (contact.part_b != 0) line.number("part_b", contact.part_b);
  return line.vec3("anchor", contact.anchor).vec3("force", contact.force);
}

template <class Item>
std::string list_text(const std::vector<Item>& items, const SceneDescription& scene) {
  std::string text = "[";
  for (const Item& item : items) text.append(text.size() == 1 ? "\n  " : ",\n  ").append(line_for(item, scene).str());
  return text + (items.empty() ? "]" : "\n ]");
}

}  // namespace

std::string state_text(const StoredState& state, const SceneDescription& scene) {
  return "{\n \"kiln_state\": " + std::to_string(kStateVersion) +  //
         ",\n \"units\": \"" + word_for(scene.unit, kUnitWords) +  //
         "\",\n \"up\": \"" + word_for(scene.up, kUpWords) +       //
         "\",\n \"bodies\": " + list_text(state.bodies, scene) +   //
         ",\n \"contacts\": " + list_text(state.contacts, scene) +
         (state.joints.empty() ? "" : ",\n \"joints\": " + list_text(state.joints, scene)) + "\n}\n";
}

}  // namespace kiln
