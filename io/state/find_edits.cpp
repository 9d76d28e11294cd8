#include "io/state/find_edits.h"

#include "core/rigid/stored_poses.h"
#include "core/scene/find_body.h"
#include "core/text/text.h"
#include "io/scene/fingerprint.h"
#include "io/state/state_file.h"
#include "io/state/state_notes.h"

namespace kiln {
namespace {

// The digest also covers the quality and timed forces, which a shot often changes and which disturb nothing at first.
bool has_same_surroundings(const JsonValue& root, const SceneDescription& scene) {
  const SettleSettings settings{.rest_offset = root.number_or("rest_offset", 0),
                                .stability_margin = root.number_or("stability_margin", 0)};
  const auto matches = [&](const SceneDescription& tried) {
    return has_text(root, "digest", whole_digest(tried, settings));
  };
  if (matches(scene)) return true;
  SceneDescription tried = scene;
  for (const bool has_timed_forces : {true, false}) {
    const auto waits = [](const ForceDescription& force) { return is_impulsive(force) || force.start > 0; };
    if (!has_timed_forces && std::erase_if(tried.forces, waits) == 0) break;
    for (const Quality quality : {Quality::kDraft, Quality::kFilm, Quality::kReference}) {
      for (const SolverSettings& solver : {scene.solver, SolverSettings{}}) {
        tried.solver = solver;
        tried.solver.quality = quality;
        if (matches(tried)) return true;
      }
    }
  }
  return false;
}

void compare_scenery(const JsonValue& list, const SceneDescription& scene, const std::vector<std::string>& forms,
                     std::vector<bool>& same, Edits& edits) {
  for (const JsonValue& line : list.items()) {
    line.allow_keys({"name", "position", "digest"});
    const BodyId id = find_body(scene, line.at("name").text());
    if (id == kNone || scene.bodies[id].type == BodyType::kDynamic) continue;
    same[id] = has_text(line, "digest", resting_digest(forms[id], false, scene.bodies[id].pose));
    const auto position = line.find("position");
    if (position && !same[id]) edits.moves[id] = first_position(scene.bodies[id]) - position->vec3();
  }
}

}  // namespace

Edits find_edits(const JsonValue& root, const SceneDescription& scene, const StoredState& state) {
  Edits edits{.surroundings = root.has("digest") && !has_same_surroundings(root, scene),
              .rest_offset = root.number_or("rest_offset", 0, {0, kInfinity})};
  std::vector<bool> touches(scene.bodies.size()), same(scene.bodies.size());
  for (const StoredContact& contact : state.contacts) touches[contact.a] = touches[contact.b] = true;
  // A new body that is awake wakes what it meets.
  for (BodyId id = 0; id < same.size(); ++id) same[id] = scene.bodies[id].type == BodyType::kDynamic && !touches[id];

  const std::vector<std::string> forms = body_digests(scene);
  const std::vector<std::string> ties = edits.surroundings ? short_tie_digests(scene) : std::vector<std::string>();
  for (const JsonValue& line : root.at("bodies").items()) {
    const BodyId id = find_body(scene, line.at("name").text());
    const StoredBody* stored = find_stored(state, id);
    if (stored == nullptr) continue;
    const bool locked = line.boolean_or("locked", false);
    same[id] = has_text(line, "digest", resting_digest(forms[id], locked, stored->pose));
    if (locked || line.boolean_or("stuck", false) || !(line.has("digest") || touches[id])) {
      edits.trusted.push_back(id);
    } else if (edits.surroundings && (line.has("ties") || !ties[id].empty()) && !has_text(line, "ties", ties[id])) {
      edits.retied.push_back(id);
    }
  }
  if (const auto scenery = root.find("scenery")) compare_scenery(*scenery, scene, forms, same, edits);
  for (BodyId id = 0; id < same.size(); ++id) {
    if (!same[id]) edits.bodies.push_back(id);
  }
  std::ranges::sort(edits.trusted);
  std::ranges::sort(edits.retied);
  return edits;
}

StoredState read_starting_state(const JsonValue& root, const SceneDescription& scene,
                                std::vector<std::string>& warnings) {
  StoredState state = read_state(root, scene, warnings);
  const std::vector<BodyId> woken = wake_what_edits_disturb(scene, find_edits(root, scene, state), state);
  if (woken.empty()) return state;
  const std::int64_t others = std::ssize(woken) - 1;
  warnings.push_back(root.at("bodies").where() + ": the scene has changed since this state was stored, so " +
                     in_quotes(scene.bodies[woken.front()].name) +
                     (others == 0 ? " starts" : " and " + counted(others, "other body", "other bodies") + " start") +
                     " awake");
  return state;
}

}  // namespace kiln
