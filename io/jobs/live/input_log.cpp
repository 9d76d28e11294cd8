#include "io/jobs/live/input_log.h"

#include <unordered_map>
#include <utility>

#include "core/run/live/edit_rules.h"
#include "core/run/live/live_world.h"
#include "core/scene/limits.h"
#include "io/json/json_document.h"
#include "io/platform/atomic_file.h"
#include "io/scene/fingerprint.h"
#include "io/scene/scene_hasher.h"

namespace kiln {
namespace {

constexpr int kInputLogVersion = 1;
constexpr std::string_view kEditWords[] = {"impulse", "force", "move", "motor", "place", "remove"};
constexpr std::int64_t kLastStep = static_cast<std::int64_t>(kMostSteps);

double step_rate_of(const SceneDescription& scene) { return accuracy_of(scene.solver, scene.timing.fps).step_rate; }

// JSON reads "-0" as a whole number, which has no sign.
std::string exact_list(std::initializer_list<double> numbers) {
  std::string text;
  for (const double number : numbers)
    text += (text.empty() ? "[" : ", ") + (number == 0 && std::signbit(number) ? "-0.0" : number_text(number));
  return text + "]";
}

std::string exact_list(const Vec3& v) { return exact_list({v.x, v.y, v.z}); }

std::string edit_text(const Edit& edit, const SceneDescription& scene) {
  const bool is_motor = edit.kind == EditKind::kMotor;
  std::string text = R"({"kind": )" + in_quotes(kEditWords[static_cast<int>(edit.kind)]) + R"(, "name": )" +
                     in_quotes(is_motor ? scene.joints[edit.subject].name : scene.bodies[edit.subject].name);
  if (is_motor) text += R"(, "freedom": )" + std::to_string(edit.freedom);
  if (is_motor || edit.kind == EditKind::kMove) text += R"(, "steps": )" + std::to_string(edit.steps);
  if (edit.kind == EditKind::kMove || edit.kind == EditKind::kPlace) {
    const Quat& q = edit.pose.rotation;
    text += R"(, "position": )" + exact_list(edit.pose.position) + R"(, "xyzw": )" + exact_list({q.x, q.y, q.z, q.w});
  }
  if (edit.kind != EditKind::kMove && edit.kind != EditKind::kRemove)
    text += R"(, "linear": )" + exact_list(edit.amount.linear) + R"(, "angular": )" + exact_list(edit.amount.angular);
  if (edit.point) text += R"(, "point": )" + exact_list(*edit.point);
  return text + "}";
}

// Writes `"key": [`, a line for each entry, and `]`.
template <class Entries, class TextOf>
void write_list(AtomicFile& file, std::string_view key, const Entries& entries, const TextOf& text_of) {
  file.write(",\n  " + in_quotes(key) + ": [");
  const char* before = "\n    ";
  for (const auto& entry : entries) file.write(std::exchange(before, ",\n    ") + text_of(entry));
  file.write("\n  ]");
}

template <class Item, class TextOf>
std::string step_text(std::int64_t step, std::string_view key, const std::vector<Item>& items, const TextOf& text_of) {
  std::vector<std::string> texts(items.size());
  std::ranges::transform(items, texts.begin(), text_of);
  return R"({"step": )" + std::to_string(step) + ", " + in_quotes(key) + ": [" + joined(texts, ", ") + "]}";
}

class LogReader {
 public:
  explicit LogReader(const SceneDescription& scene) : rules_(scene), step_rate_(step_rate_of(scene)) {
    for (BodyId id = 0; id < scene.bodies.size(); ++id) bodies_[scene.bodies[id].name] = id;
    for (std::uint32_t j = 0; j < scene.joints.size(); ++j) joints_[scene.joints[j].name] = j;
  }

  EditLog read(const JsonValue& root) const {
    EditLog log{.steps = root.at("steps").integer(0, kLastStep)};
    for (const JsonValue& entry : root.at("edits").items()) {
      entry.allow_keys({"step", "edits"});
      const std::int64_t step = entry.at("step").integer(0, kLastStep);
      std::vector<Edit>& edits = log.edits[step];
      for (const JsonValue& edit : entry.at("edits").items()) edits.push_back(edit_of(edit, step));
    }
    for (const JsonValue& entry : root.at("passes").items()) {
      entry.allow_keys({"step", "pairs"});
      std::vector<BodyPair>& pairs = log.passes[entry.at("step").integer(0, kLastStep)];
      for (const JsonValue& pair : entry.at("pairs").items()) {
        pair.require_size(2, R"(["a", "b"])");
        pairs.push_back({index_in(bodies_, pair.item(0)), index_in(bodies_, pair.item(1))});
      }
    }
    return log;
  }

 private:
  using Indices = std::unordered_map<std::string_view, std::uint32_t>;

  static std::uint32_t index_in(const Indices& indices, const JsonValue& name) {
    const auto found = indices.find(name.text());
    if (found == indices.end()) name.fail("the scene has nothing named " + in_quotes(name.text()));
    return found->second;
  }

  Edit edit_of(const JsonValue& given, std::int64_t step) const {
    given.allow_keys({"kind", "name", "freedom", "steps", "position", "xyzw", "linear", "angular", "point"});
    Edit edit{static_cast<EditKind>(given.at("kind").keyword_index(kEditWords))};
    edit.subject = index_in(edit.kind == EditKind::kMotor ? joints_ : bodies_, given.at("name"));
    if (given.has("freedom")) edit.freedom = given.at("freedom").integer(0, 5);
    if (given.has("steps")) edit.steps = given.at("steps").integer(1, kLastStep);
    edit.pose.position = given.vec3_or("position", {});
    if (const std::optional<JsonValue> q = given.find("xyzw")) {
      q->require_size(4, "[x, y, z, w]");
      edit.pose.rotation = {q->item(0).number(), q->item(1).number(), q->item(2).number(), q->item(3).number()};
    }
    edit.amount = {given.vec3_or("linear", {}), given.vec3_or("angular", {})};
    if (given.has("point")) edit.point = given.at("point").vec3();
    const std::string fault = rules_.fault(edit, static_cast<double>(step) / step_rate_);
    if (!fault.empty()) given.fail(fault);
    return edit;
  }

  EditRules rules_;
  double step_rate_;
  Indices bodies_, joints_;
};

}  // namespace

std::string physics_identity(const Inputs& inputs) {
  SceneDescription settings{.solver = inputs.scene.solver, .sleep_enabled = inputs.scene.sleep_enabled};
  settings.solver.step_rate = step_rate_of(inputs.scene);
  settings.solver.substeps.reset();
  return SceneHasher::hash(inputs.fingerprint.inputs, fingerprint_of(settings, {}).settings);
}

void write_input_log(const std::filesystem::path& file, const EditLog& log, std::span<const AddedBody> added,
                     const SceneDescription& scene, const Inputs& inputs) {
  OutputFiles files(inputs.files);
  AtomicFile& out = files.open(file);
  out.write("{\n  \"kiln_inputs\": " + std::to_string(kInputLogVersion) + ",\n  \"scene\": " +
            in_quotes(physics_identity(inputs)) + ",\n  \"solver\": " + in_quotes(solver_version()) +
            ",\n  \"step_rate\": " + number_text(step_rate_of(scene)) + ",\n  \"steps\": " + std::to_string(log.steps));
  write_list(out, "added", added, [](const AddedBody& body) {
    return R"({"body": )" + in_quotes(body.json) + R"(, "digest": )" + in_quotes(body.digest) + "}";
  });
  write_list(out, "edits", log.edits, [&](const auto& entry) {
    return step_text(entry.first, "edits", entry.second, [&](const Edit& edit) { return edit_text(edit, scene); });
  });
  write_list(out, "passes", log.passes, [&](const auto& entry) {
    return step_text(entry.first, "pairs", entry.second, [&](const BodyPair& pair) {
      return "[" + in_quotes(scene.bodies[pair.a].name) + ", " + in_quotes(scene.bodies[pair.b].name) + "]";
    });
  });
  out.write("\n}\n");
  files.commit();
}

void add_input_log(const std::filesystem::path& file, bool sets_duration, Inputs& inputs) {
  const JsonDocument document(file);
  const JsonValue root = document.root();
  if (!root.is_object() || !root.has("kiln_inputs"))
    root.fail("this is not a log of inputs; a world's write_inputs makes one");
  check_format_version(root.at("kiln_inputs"), kInputLogVersion);
  root.allow_keys({"kiln_inputs", "scene", "solver", "step_rate", "steps", "added", "edits", "passes"});

  // Steps that the scene counts by the frame stay as they were played, at any rate of frames.
  SceneDescription& scene = inputs.scene;
  if (scene.solver.substeps) {
    scene.solver.substeps.reset();
    scene.solver.step_rate = root.at("step_rate").number({1e-3, 1e7});
  }
  if (root.at("scene").text() != physics_identity(inputs)) {
    root.at("scene").fail(
        "these inputs were played in another scene, state or quality, and would give other motion in " +
        inputs.files.front().string() + "; change only the keys of its time");
  }
  if (root.at("solver").text() != solver_version()) {
    inputs.warnings.push_back(root.at("solver").where() +
                              ": another version of the solver played these inputs, so the motion may differ");
  }

  std::vector<AddedBody> added;
  for (const JsonValue& entry : root.at("added").items()) {
    entry.allow_keys({"body", "digest"});
    added.push_back(build_added_body(entry.at("body").text(), inputs, added));
    if (added.back().digest != entry.at("digest").text() && root.at("solver").text() == solver_version())
      entry.fail("the mesh of " + in_quotes(added.back().name()) + " has changed since these inputs were played");
  }
  for (const AddedBody& body : added) {
    append_latent_body(body.part, scene);
    inputs.files.insert(inputs.files.end(), body.files.begin(), body.files.end());
  }
  const auto log = std::make_shared<const EditLog>(LogReader(scene).read(root));
  inputs.direction.log = log;
  inputs.files.push_back(file);

  Timing& timing = scene.timing;
  if (sets_duration) {
    const std::optional<FrameRange> range = std::exchange(timing.range, std::nullopt);
    const double played = static_cast<double>(log->steps) / step_rate_of(scene);
    timing.duration = std::max(0.0, (played - timing.pre_roll) / timing.time_scale);
    if (range) timing = narrowed(timing, *range);
  }
  const std::string played = SceneHasher::hash(inputs.fingerprint.inputs, json_text(root));
  inputs.fingerprint = fingerprint_of(scene, inputs.start);
  inputs.fingerprint.inputs = SceneHasher::hash(inputs.fingerprint.inputs, played);
}

}  // namespace kiln
