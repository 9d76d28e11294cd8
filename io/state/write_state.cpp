#include "core/scene/keywords.h"
#include "core/text/text.h"
#include "io/json/json_text.h"
#include "io/state/imported_nodes.h"
#include "io/state/state_file.h"
#include "io/state/state_notes.h"
#include "io/state/stored_deformables.h"
#include "io/state/stored_joints.h"
#include "io/state/stored_liquids.h"

namespace kiln {
namespace {

JsonLine line_for(const StoredBody& body, const SceneDescription& scene) {
  const Quat& q = body.pose.rotation;
  JsonLine line;
  line.text("name", scene.bodies[body.body].name).vec3("position", body.pose.position);
  line.object("rotation", JsonLine().numbers("xyzw", {q.x, q.y, q.z, q.w}));
  add_node_keys(scene, body.body, line);
  line.boolean("asleep", body.asleep);
  if (body.velocity != Vec3{}) line.vec3("velocity", body.velocity);
  if (body.angular_velocity != Vec3{}) line.vec3("angular_velocity", body.angular_velocity);
  if (!body.present) line.boolean("present", false);
  return line;
}

void add_notes(const BodyNotes& notes, const SceneDescription& scene, JsonLine& line) {
  line.text("island", scene.bodies[notes.island].name);
  if (notes.locked) line.boolean("locked", true);
  if (notes.stuck) line.boolean("stuck", true);
  if (notes.unstable) line.boolean("unstable", true);
  line.text("placed", notes.placed).text("digest", notes.digest);
  if (!notes.ties.empty()) line.text("ties", notes.ties);
}

template <class Item>
std::vector<JsonLine> lines_for(const std::vector<Item>& items, const SceneDescription& scene) {
  std::vector<JsonLine> lines(items.size());
  std::ranges::transform(items, lines.begin(), [&](const Item& item) { return line_for(item, scene); });
  return lines;
}

std::string list_text(const std::vector<JsonLine>& lines) {
  std::string text = "[";
  for (const JsonLine& line : lines) text.append(text.size() == 1 ? "\n  " : ",\n  ").append(line.str());
  return text + (lines.empty() ? "]" : "\n ]");
}

}  // namespace

std::string state_text(const StoredState& state, const SceneDescription& scene, const StateNotes* notes) {
  std::string text = "{\n \"kiln_state\": " + std::to_string(kStateVersion);
  const auto add = [&](std::string_view key, const std::string& value) {
    text += ",\n " + in_quotes(key) + ": " + value;
  };
  add("units", in_quotes(word_for(scene.unit)));
  add("up", in_quotes(word_for(scene.up)));
  std::vector<JsonLine> bodies = lines_for(state.bodies, scene), scenery;
  if (notes != nullptr) {
    add("rest_offset", number_text(notes->rest_offset));
    add("stability_margin", number_text(notes->stability_margin));
    add("digest", in_quotes(notes->digest));
    for (std::size_t i = 0; i < bodies.size(); ++i) add_notes(notes->bodies[state.bodies[i].body], scene, bodies[i]);
    for (BodyId id = 0; id < scene.bodies.size(); ++id) {
      if (scene.bodies[id].type == BodyType::kDynamic) continue;
      JsonLine& line = scenery.emplace_back().text("name", scene.bodies[id].name);
      line.vec3("position", first_position(scene.bodies[id])).text("digest", notes->bodies[id].digest);
    }
  }
  add("bodies", list_text(bodies));
  if (!scenery.empty()) add("scenery", list_text(scenery));
  add("contacts",
      list_text(contact_lines(state, scene, notes != nullptr ? notes->earlier_contacts : std::vector<NamedContact>())));
  if (!state.joints.empty()) add("joints", list_text(lines_for(state.joints, scene)));
  if (!state.deformables.empty()) add("deformables", list_text(deformable_lines(state, scene)));
  if (!state.liquids.empty()) add("liquids", list_text(liquid_lines(state, scene)));
  return text + "\n}\n";
}

}  // namespace kiln
