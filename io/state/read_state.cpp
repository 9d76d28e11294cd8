#include <set>

#include "core/rigid/stored_poses.h"
#include "core/scene/find_body.h"
#include "core/scene/keywords.h"
#include "core/text/text.h"
#include "io/scene/read_spec.h"
#include "io/state/contact_lines.h"
#include "io/state/imported_nodes.h"
#include "io/state/state_file.h"
#include "io/state/stored_deformables.h"
#include "io/state/stored_joints.h"
#include "io/state/stored_liquids.h"

namespace kiln {
namespace {

constexpr std::string_view kSettleAgain = "settle this scene again";

void check_same(const JsonValue& root, std::string_view key, Words words, std::size_t in_scene) {
  const auto value = root.find(key);
  if (!value || value->keyword_index(words) == in_scene) return;
  value->fail("the state has " + value->text() + " but the scene has " + std::string(words[in_scene]) + "; " +
              std::string(kSettleAgain));
}

BodyId body_named(const JsonValue& name, const SceneDescription& scene) {
  const BodyId id = find_body(scene, name.text());
  if (id == kNone) {
    name.fail(no_such_body(scene, name.text()) + " (if the scene has changed, " + std::string(kSettleAgain) + ")");
  }
  return id;
}

// All but its id.
StoredBody read_body(const JsonValue& value, const Pose& scene_pose) {
  value.allow_keys({"name", "position", "rotation", "asleep", "velocity", "angular_velocity", "present", "island",
                    "locked", "stuck", "unstable", "placed", "digest", "ties", "scale", "stretch", "node", "instance"});
  const StoredBody body{.pose = read_pose(value, scene_pose),
                        .velocity = value.vec3_or("velocity", {}),
                        .angular_velocity = value.vec3_or("angular_velocity", {}),
                        .asleep = value.boolean_or("asleep", false),
                        .present = value.boolean_or("present", true)};
  if (body.asleep && (body.velocity != Vec3{} || body.angular_velocity != Vec3{})) {
    value.fail("a body that is asleep cannot be moving; remove its velocity or asleep");
  }
  return body;
}

std::vector<StoredBody> read_bodies(const JsonValue& list, const SceneDescription& scene, StateFit fit,
                                    std::vector<std::string>& warnings) {
  std::vector<StoredBody> bodies;
  bool has_warned = false;
  std::vector<bool> seen(scene.bodies.size());
  for (const JsonValue& value : list.items()) {
    const JsonValue name = value.at("name");
    const BodyId id = fit == StateFit::kEdited ? find_body(scene, name.text()) : body_named(name, scene);
    if (fit == StateFit::kEdited && (id == kNone || scene.bodies[id].type != BodyType::kDynamic)) continue;
    if (seen[id]) name.fail(in_quotes(name.text()) + " is listed twice; keep only one");
    seen[id] = true;
    if (scene.bodies[id].type != BodyType::kDynamic) {
      name.fail(in_quotes(name.text()) + " is " + word_for(scene.bodies[id].type) +
                " in the scene, and a state places only dynamic bodies; remove it, or " + std::string(kSettleAgain));
    }
    bodies.push_back(read_body(value, scene.bodies[id].pose));
    bodies.back().body = id;
    Quat& rotation = bodies.back().pose.rotation;
    if (value.has("rotation")) rotation = rotation_for_scene(value, scene, id, rotation);
    // Settling again starts a body that the scene now puts elsewhere from that place.
    if (has_warned || (fit == StateFit::kEdited && value.has("placed"))) continue;
    has_warned = may_be_another_node(value, scene, id);
    if (!has_warned) continue;
    warnings.push_back(name.where() + ": the state knows " + in_quotes(name.text()) + " only by its order among the " +
                       "nodes of that name, which may have changed; " + std::string(kSettleAgain));
  }
  std::ranges::sort(bodies, {}, &StoredBody::body);
  return bodies;
}

// A pile is often settled between walls that the shot then leaves out. What leant on one cannot stay asleep.
void read_contacts(const JsonValue& list, const SceneDescription& scene, StoredState& state,
                   std::vector<std::string>& warnings) {
  std::set<std::string> gone;
  std::vector<BodyInertia> inertias;
  for (const JsonValue& value : list.items()) {
    const auto [name_a, name_b, part_a, part_b, anchor, force] = read_contact(value);
    const BodyId a = find_body(scene, name_a), b = find_body(scene, name_b);
    if (a != kNone && b != kNone) {
      state.contacts.push_back({a, b, part_a, part_b, anchor, force});
      if (a == b) value.fail("a and b are two names of one body");
      if (a < b) continue;
      if (inertias.empty()) inertias = body_inertias(scene);
      state.contacts.back() = reversed(state.contacts.back(), scene, inertias, state);
      continue;
    }
    if (StoredBody* body = find_stored(state, a == kNone ? b : a)) body->asleep = false;
    if (const std::string& name = a == kNone ? name_a : name_b; gone.insert(name).second) {
      warnings.push_back(list.where() + ": " + in_quotes(name) +
                         " is not in the scene, so what touched it starts awake");
    }
  }
  std::ranges::stable_sort(state.contacts, {}, [](const StoredContact& c) { return std::pair(c.a, c.b); });
}

void warn_of_unlisted(const JsonValue& list, const StoredState& state, const SceneDescription& scene,
                      std::vector<std::string>& warnings) {
  std::vector<BodyId> unlisted;
  for (BodyId id = 0; id < scene.bodies.size(); ++id) {
    const bool is_listed = std::ranges::binary_search(state.bodies, id, {}, &StoredBody::body);
    const BodyDescription& body = scene.bodies[id];
    if (body.type == BodyType::kDynamic && body.appear_time == 0 && !is_listed) unlisted.push_back(id);
  }
  if (unlisted.empty()) return;
  const auto others = static_cast<std::int64_t>(unlisted.size()) - 1;
  warnings.push_back(list.where() + ": " + in_quotes(scene.bodies[unlisted.front()].name) +
                     (others == 0 ? " is not in the state, and starts where the scene puts it"
                                  : " and " + counted(others, "other body", "other bodies") +
                                        " are not in the state, and start where the scene puts them"));
}

}  // namespace

void check_is_state(const JsonValue& root) {
  if (root.is_object() && root.has("kiln")) root.fail("this is a scene, not a stored state; kiln settle makes a state");
  if (!root.is_object() || !root.has("kiln_state")) root.fail(R"(this is not a stored state: it has no "kiln_state")");
  check_format_version(root.at("kiln_state"), kStateVersion);
  root.allow_keys({"kiln_state", "units", "up", "bodies", "contacts", "joints", "scenery", "rest_offset",
                   "stability_margin", "digest", "deformables", "liquids"});
}

StoredState read_state(const JsonValue& root, const SceneDescription& scene, std::vector<std::string>& warnings,
                       StateFit fit) {
  check_is_state(root);
  check_same(root, "units", words_of(LengthUnit{}), static_cast<std::size_t>(scene.unit));
  check_same(root, "up", words_of(UpAxis{}), static_cast<std::size_t>(scene.up));
  StoredState state{.bodies = read_bodies(root.at("bodies"), scene, fit, warnings)};
  std::vector<std::string> misfits;
  if (const auto contacts = root.find("contacts")) read_contacts(*contacts, scene, state, misfits);
  if (const auto joints = root.find("joints")) state.joints = read_stored_joints(*joints, scene, warnings);
  warn_of_unlisted(root.at("bodies"), state, scene, misfits);
  read_stored_deformables(root, scene, fit, state, misfits);
  read_stored_liquids(root, scene, fit, state, misfits);
  if (fit == StateFit::kExact) std::ranges::move(misfits, std::back_inserter(warnings));
  return state;
}

StateSummary summarise_state(const JsonValue& root) {
  check_is_state(root);
  StateSummary summary;
  if (const auto units = root.find("units")) summary.unit = units->keyword<LengthUnit>();
  if (const auto up = root.find("up")) summary.up = up->keyword<UpAxis>();
  if (const auto contacts = root.find("contacts")) summary.contacts = static_cast<std::int64_t>(contacts->size());
  if (const auto list = root.find("deformables")) summary.deformables = static_cast<std::int64_t>(list->size());
  for (const JsonValue& value : root.at("bodies").items()) {
    const StoredBody body = read_body(value, {});
    summary.bodies += 1;
    summary.asleep += body.asleep && body.present ? 1 : 0;
    summary.absent += body.present ? 0 : 1;
    if (body.present) summary.pivots = merged(summary.pivots, body.pose.position);
  }
  return summary;
}

}  // namespace kiln
