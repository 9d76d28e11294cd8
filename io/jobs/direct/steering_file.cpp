#include "io/jobs/direct/steering_file.h"

#include "core/scene/find_body.h"
#include "io/json/json_document.h"
#include "io/json/json_text.h"
#include "io/scene/fingerprint.h"
#include "io/scene/scene_hasher.h"

namespace kiln {
namespace {

constexpr int kSteeringVersion = 1;

// Of all that a search depends on. Particles, looks and the length of the shot are no part of it.
std::string search_digest(const Inputs& inputs) {
  const SceneDescription& scene = inputs.scene;
  std::vector<Pose> poses;
  for (const BodyDescription& body : scene.bodies) poses.push_back(body.pose);
  return SceneHasher::hash(solver_version(), body_digests(scene), poses, surroundings_digest(scene), scene.unit,
                           scene.up, scene.sleep_enabled, scene.kill_bounds, scene.passing_pairs, inputs.start,
                           inputs.direction.targets);
}

JsonLine line_of(const TargetMiss& miss) {
  return JsonLine().vec3("offset", miss.offset).vec3("turn", miss.turn).boolean("absent", miss.is_absent);
}

TargetMiss read_miss(const JsonValue& line) {
  return {line.at("offset").vec3(), line.at("turn").vec3(), line.at("absent").boolean()};
}

BodyId read_body(const JsonValue& name, const SceneDescription& scene) {
  const BodyId id = find_body(scene, name.text());
  if (id == kNone) name.fail(no_such_body(scene, name.text()));
  return id;
}

}  // namespace

std::string steering_text(const Steering& steering, const Inputs& inputs) {
  const auto name = [&](BodyId id) { return inputs.scene.bodies[id].name; };
  std::string text =
      "{" + JsonLine().number("kiln_steering", kSteeringVersion).text("digest", search_digest(inputs)).members();
  const auto add = [&](const JsonLine& line) { text += (text.ends_with('[') ? "\n  " : ",\n  ") + line.str(); };
  text += ",\n \"changes\": [";
  for (const Nudge& nudge : steering.nudges) {
    JsonLine line;
    line.number("time", nudge.time).text("body", name(nudge.body)).boolean("start", nudge.is_start);
    if (nudge.other != kNone) line.text("other", name(nudge.other));
    add(line.number("share", nudge.share)
            .vec3("velocity", nudge.change.linear)
            .vec3("angular_velocity", nudge.change.angular));
  }
  text += "],\n \"targets\": [";
  for (const TargetResult& result : steering.results)
    add(JsonLine()
            .object("undirected", line_of(result.undirected))
            .object("planned", line_of(result.planned))
            .number("chances", result.chances));
  return text + "]}\n";
}

std::optional<Steering> read_steering(const std::filesystem::path& file, const Inputs& inputs) {
  const JsonDocument document(file);
  const JsonValue root = document.root();
  if (!root.is_object() || !root.has("kiln_steering"))
    root.fail("this is not a file of --steering; choose another name");
  check_format_version(root.at("kiln_steering"), kSteeringVersion);
  if (root.at("digest").text() != search_digest(inputs)) return std::nullopt;
  Steering steering;
  for (const JsonValue& line : root.at("changes").items()) {
    steering.nudges.push_back(
        {line.at("time").number({steering.nudges.empty() ? 0 : steering.nudges.back().time, kInfinity}),
         read_body(line.at("body"), inputs.scene),
         {line.at("velocity").vec3(), line.at("angular_velocity").vec3()},
         line.at("start").boolean(),
         line.has("other") ? read_body(line.at("other"), inputs.scene) : kNone,
         line.at("share").number()});
  }
  root.at("targets").require_size(inputs.direction.targets.size(), "an entry for each target");
  for (const JsonValue& line : root.at("targets").items()) {
    const TargetMiss planned = read_miss(line.at("planned"));
    steering.results.push_back(
        {read_miss(line.at("undirected")), planned, planned, static_cast<int>(line.at("chances").integer(0, 1 << 30))});
  }
  return steering;
}

}  // namespace kiln
