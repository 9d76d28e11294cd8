#include "io/state/state_notes.h"

#include "core/rigid/keyframes.h"
#include "core/scene/find_body.h"
#include "core/text/text.h"
#include "io/platform/digest.h"
#include "io/scene/fingerprint.h"
#include "io/state/find_edits.h"
#include "io/state/state_file.h"

namespace kiln {
namespace {

std::string short_digest(std::string text, std::initializer_list<double> numbers) {
  constexpr std::size_t kDigits = 10;
  // Adding 0 makes -0 into 0, as some JSON tools do.
  for (const double number : numbers) append_number(text += ' ', number + 0.0);
  Digest digest;
  digest.add(text);
  return digest.text().substr(0, kDigits);
}

std::string pose_digest(const std::string& text, const Pose& pose) {
  const auto& [p, q] = pose;
  return short_digest(text, {p.x, p.y, p.z, q.x, q.y, q.z, q.w});
}

// The digests and locks of the scene, with its dynamic bodies resting where `state` has them.
StateNotes digests_of(const SceneDescription& scene, const SettleSettings& settings, const StoredState& state) {
  StateNotes notes{settings.rest_offset, settings.stability_margin, whole_digest(scene, settings)};
  const std::vector<std::string> forms = body_digests(scene);
  std::vector<Pose> poses;
  for (const BodyDescription& body : scene.bodies) poses.push_back(body.pose);
  for (const StoredBody& body : state.bodies) poses[body.body] = body.pose;
  for (BodyId id = 0; id < scene.bodies.size(); ++id) {
    const bool locked = std::ranges::binary_search(settings.locked, id);
    notes.bodies.push_back({.locked = locked,
                            .placed = placed_digest(scene.bodies[id]),
                            .digest = resting_digest(forms[id], locked, poses[id])});
  }
  return notes;
}

}  // namespace

bool has_text(const JsonValue& object, std::string_view key, const std::string& text) {
  const auto value = object.find(key);
  return value && value->text() == text;
}

std::string placed_digest(const BodyDescription& body) { return pose_digest({}, body.pose); }

std::string resting_digest(const std::string& form, bool locked, const Pose& pose) {
  return pose_digest(form + (locked ? " locked" : ""), pose);
}

std::string whole_digest(const SceneDescription& scene, const SettleSettings& settings) {
  return short_digest(surroundings_digest(scene), {settings.rest_offset, settings.stability_margin});
}

std::vector<std::string> short_tie_digests(const SceneDescription& scene) {
  std::vector<std::string> digests = tie_digests(scene);
  for (std::string& digest : digests) {
    if (!digest.empty()) digest = short_digest(digest, {});
  }
  return digests;
}

Vec3 first_position(const BodyDescription& body) { return keyed_motion(body, {}, 0, Side::kAfter).pose.position; }

StateNotes notes_on(const Settled& settled, const SceneDescription& scene, const SettleSettings& settings) {
  StateNotes notes = digests_of(scene, settings, settled.state);
  const std::vector<std::string> ties = short_tie_digests(scene);
  for (BodyId id = 0; id < scene.bodies.size(); ++id) {
    notes.bodies[id].island = settled.islands[id];
    notes.bodies[id].ties = ties[id];
  }
  for (const StuckBody& stuck : settled.stuck) notes.bodies[stuck.body].stuck = true;
  for (const BodyId body : settled.unstable) notes.bodies[body].unstable = true;
  return notes;
}

EarlierState read_earlier_state(const JsonValue& root, const SceneDescription& scene, const SettleSettings& settings,
                                std::vector<std::string>& warnings) {
  EarlierState earlier{read_state(root, scene, warnings, StateFit::kEdited), {}, contacts_in(root)};
  const StateNotes now = digests_of(scene, settings, earlier.state);
  const bool same_surroundings = has_text(root, "digest", now.digest);
  for (StoredDeformable& stored : earlier.state.deformables) stored.asleep = stored.asleep && same_surroundings;
  for (StoredLiquid& stored : earlier.state.liquids) stored.asleep = stored.asleep && same_surroundings;
  std::vector<bool> same(scene.bodies.size()), replaced(scene.bodies.size());
  History& history = earlier.history;
  for (const JsonValue& value : root.at("bodies").items()) {
    const BodyId id = find_body(scene, value.at("name").text());
    if (id == kNone || scene.bodies[id].type != BodyType::kDynamic) continue;
    replaced[id] = value.has("placed") && !has_text(value, "placed", now.bodies[id].placed);
    same[id] = same_surroundings && !replaced[id] && has_text(value, "digest", now.bodies[id].digest);
    if (same[id] && value.boolean_or("stuck", false)) history.stuck.push_back(id);
    if (same[id] && value.boolean_or("unstable", false)) history.unstable.push_back(id);
  }
  const auto scenery = root.find("scenery");
  for (const JsonValue& value : scenery ? scenery->items() : std::vector<JsonValue>()) {
    const BodyId id = find_body(scene, value.at("name").text());
    if (id != kNone) same[id] = has_text(value, "digest", now.bodies[id].digest);
  }
  for (BodyId id = 0; id < same.size(); ++id) {
    if (!same[id]) history.changed.push_back(id);
  }
  std::ranges::sort(history.stuck);
  std::ranges::sort(history.unstable);
  std::erase_if(earlier.state.bodies, [&](const StoredBody& body) { return replaced[body.body]; });
  history.edits = find_edits(root, scene, earlier.state);
  return earlier;
}

}  // namespace kiln
