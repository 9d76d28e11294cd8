#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_options.h"
#include "core/geometry/shape_extent.h"
#include "core/rigid/inertia.h"
#include "core/scene/keywords.h"
#include "core/text/text.h"
#include "io/check/advice.h"
#include "io/check/object_facts.h"
#include "io/jobs/wording.h"
#include "io/json/json_text.h"

namespace kiln::cli {
namespace {

constexpr int kCheckVersion = 1;

struct BodyFacts {
  const BodyDescription* body;
  std::optional<Vec3> size;  // along its own axes; a plane has none
  BodyInertia inertia;
};

std::vector<BodyFacts> facts_of(const SceneDescription& scene) {
  std::vector<std::optional<Vec3>> sizes;
  for (const Shape& shape : scene.shapes) {
    const Vec3 size = bounds_of(shape).size();
    sizes.push_back(is_finite(size) ? std::optional(size) : std::nullopt);
  }
  std::vector<BodyFacts> facts;
  for (const BodyInertia& inertia : body_inertias(scene)) {
    const BodyDescription& body = scene.bodies[facts.size()];
    facts.push_back({&body, sizes[body.shape], inertia});
  }
  return facts;
}

std::string body_table(const SceneDescription& scene) {
  std::vector<std::vector<std::string>> rows{{"body", "type", "size (" + word_for(scene.unit) + ")", "mass (kg)"}};
  for (const auto& [body, size, inertia] : facts_of(scene)) {
    rows.push_back({in_quotes(body->name), word_for(body->type), size ? extent_text(*size) : "infinite",
                    inertia.mass > 0 ? rounded_text(inertia.mass, 6) : "-"});
  }
  return table_text(rows);
}

std::string object_table(const std::vector<ObjectFacts>& objects, LengthUnit unit) {
  std::vector<std::vector<std::string>> rows{
      {"object", "type", "size (" + word_for(unit) + ")", "mass (kg)", "made of"}};
  for (const ObjectFacts& object : objects) {
    rows.push_back({in_quotes(object.name), object.type, object.size ? extent_text(*object.size) : "-",
                    object.mass ? rounded_text(*object.mass, 6) : "-", object.detail.empty() ? "-" : object.detail});
  }
  return table_text(rows);
}

std::string as_text(const std::string& file, const LoadedScene& loaded, const std::vector<Advice>& advice) {
  const std::vector<ObjectFacts> objects = object_facts(loaded.scene);
  std::string text = file + ": a valid scene of " + contents_text(loaded.scene) + "\n\n";
  if (objects.empty() || !loaded.scene.bodies.empty()) text += body_table(loaded.scene) + "\n";
  if (!objects.empty()) text += object_table(objects, loaded.scene.unit) + "\n";
  for (const MeshUse& use : loaded.meshes)
    text += describe(use) + (use.repairs.empty() ? "" : "; " + use.repairs) + "\n";
  if (!loaded.meshes.empty()) text += "\n";
  for (const Advice& item : advice) text += item.kind + ": " + item.message + "\n";
  return text + (advice.empty() ? "no advice" : counted(std::ssize(advice), "piece") + " of advice") + "\n";
}

JsonLine json_of(const BodyFacts& facts) {
  JsonLine line;
  line.text("name", facts.body->name).text("type", word_for(facts.body->type));
  if (facts.size) line.vec3("size", *facts.size);
  if (facts.inertia.mass > 0)
    line.number("mass", facts.inertia.mass).vec3("centre_of_mass", facts.inertia.frame.position);
  return line;
}

JsonLine json_of(const ObjectFacts& object) {
  JsonLine line;
  line.text("name", object.name).text("type", object.type);
  if (object.size) line.vec3("size", *object.size);
  if (object.mass) line.number("mass", *object.mass);
  if (object.points) line.number("points", static_cast<double>(*object.points));
  if (object.pinned) line.number("pinned", static_cast<double>(*object.pinned));
  return line;
}

JsonLine json_of(const MeshUse& use) {
  return JsonLine()
      .text("body", use.body)
      .text("source", use.source)
      .text("as", use.form)
      .boolean("chosen", !use.reason.empty())
      .text("reason", use.reason)
      .text("detail", use.detail)
      .text("repairs", use.repairs);
}

JsonLine json_of(const Advice& advice, const SceneDescription& scene) {
  JsonLine line;
  line.text("kind", advice.kind);
  if (advice.a != kNone) line.text("body", scene.bodies[advice.a].name);
  if (!advice.object.empty()) line.text("object", advice.object);
  if (advice.b != kNone) line.text("other", scene.bodies[advice.b].name);
  return line.text("message", advice.message);
}

template <class Item, class... Context>
std::string json_list(std::string_view key, const std::vector<Item>& items, const Context&... context) {
  std::string text;
  for (const Item& item : items) text += (text.empty() ? "\n  " : ",\n  ") + json_of(item, context...).str();
  return ",\n " + in_quotes(key) + ": [" + text + "]";
}

std::string as_json(const LoadedScene& loaded, const std::vector<Advice>& advice) {
  const std::vector<ObjectFacts> objects = object_facts(loaded.scene);
  return "{\"kiln_check\": " + std::to_string(kCheckVersion) +
         ", \"units\": " + in_quotes(word_for(loaded.scene.unit)) + json_list("bodies", facts_of(loaded.scene)) +
         (objects.empty() ? "" : json_list("objects", objects)) + json_list("meshes", loaded.meshes) +
         json_list("advice", advice, loaded.scene) + "}\n";
}

struct CheckArguments {
  InputOptions input;
  bool json = false, strict = false;
};

void declare_check(Command& command, CheckArguments& arguments) {
  command.add_flag("--json", "Print the result as JSON", arguments.json);
  command.add_flag("--strict", "Exit with 1 if there is any advice", arguments.strict);
  add_scene_options(command, arguments.input);
}

ExitStatus run_check(const CheckArguments& arguments) {
  const Inputs loaded = load_inputs(arguments.input);
  const std::vector<Advice> advice = advise(loaded);
  print_result(arguments.json ? as_json(loaded, advice) : as_text(arguments.input.scene, loaded, advice));
  return arguments.strict && !advice.empty() ? ExitStatus::kCheckFailed : ExitStatus::kDone;
}

}  // namespace

Command check_command() {
  return make_command("check", "Validate a scene and give advice, with no simulation", declare_check, run_check);
}

}  // namespace kiln::cli
