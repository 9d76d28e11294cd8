#include "io/jobs/golden/golden_case.h"

#include <set>

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/json/json_document.h"
#include "io/json/json_value.h"

namespace kiln {
namespace {

constexpr int kGoldenCaseVersion = 1;
constexpr std::string_view kGoldenSuffixes[] = {".golden.kiln", ".golden.json"};  // by GoldenForm

// States, reports and schemas may lie beside the scenes.
bool is_case(const std::filesystem::path& file) {
  try {
    const JsonDocument document(file);
    const JsonValue root = document.root();
    if (!root.is_object()) return false;
    if (root.has("kiln") || root.has("kiln_golden")) return true;
    const auto names_a_format = [](const JsonValue& member) { return member.key().starts_with("kiln_"); };
    return (root.has("bodies") || root.has("scene")) && std::ranges::none_of(root.members(), names_a_format);
  } catch (const InputError&) {
    return true;
  }
}

Tolerances read_tolerances(const JsonValue& value) {
  Tolerances tolerances{};
  if (!value.is_object()) {
    tolerances.fill(value.number(kNonNegative));
    return tolerances;
  }
  value.allow_keys(kQuantityWords);
  for (std::size_t i = 0; i < tolerances.size(); ++i)
    tolerances[i] = value.number_or(kQuantityWords[i], 0, kNonNegative);
  return tolerances;
}

}  // namespace

std::string json_text_of(const JsonValue& value) {
  if (value.is_boolean()) return value.boolean() ? "true" : "false";
  if (value.is_number()) return number_text(value.number({-kInfinity, kInfinity}));
  if (!value.is_list() && !value.is_object()) return in_quotes(value.text());
  std::string text;
  for (const JsonValue& child : value.is_list() ? value.items() : value.members()) {
    text += (text.empty() ? "" : ",") + (value.is_list() ? "" : in_quotes(child.key()) + ":") + json_text_of(child);
  }
  return value.is_list() ? "[" + text + "]" : "{" + text + "}";
}

GoldenFolder list_golden_folder(const std::filesystem::path& folder) {
  std::error_code error;
  const std::filesystem::directory_iterator entries(folder, error);
  if (error) throw InputError("cannot read the folder " + folder.string() + ": " + error.message());
  GoldenFolder found;
  std::set<std::filesystem::path> goldens;
  for (const std::filesystem::directory_entry& entry : entries) {
    const std::string name = lower_case(entry.path().filename().string());
    if (name.starts_with('.') || entry.is_directory(error)) continue;
    if (std::ranges::any_of(kGoldenSuffixes, [&](std::string_view suffix) { return name.ends_with(suffix); })) {
      goldens.insert(entry.path());
    } else if (name.ends_with(".json") && is_case(entry.path())) {
      found.cases.push_back(entry.path());
    }
  }
  if (found.cases.empty()) {
    throw InputError(folder.string() + " holds no scene; put scenes directly in it, as subfolders are not searched");
  }
  std::ranges::sort(found.cases);
  for (const std::filesystem::path& file : found.cases) {
    for (const GoldenForm form : {GoldenForm::kCache, GoldenForm::kHashes}) goldens.erase(golden_path(file, form));
  }
  found.orphans.assign(goldens.begin(), goldens.end());
  return found;
}

GoldenCase read_golden_case(const std::filesystem::path& file) {
  const JsonDocument document(file);
  const JsonValue root = document.root();
  if (!root.has("kiln_golden") && !root.has("scene")) return {.scene = file};
  check_format_version(root.at("kiln_golden"), kGoldenCaseVersion);
  root.allow_keys({"kiln_golden", "command", "scene", "set", "state", "store", "tolerance"});
  GoldenCase test{.scene = root.at("scene").file_path()};
  if (const auto command = root.find("command")) test.command = command->keyword<GoldenCommand>();
  if (const auto changes = root.find("set")) {
    for (const JsonValue& change : changes->members()) {
      test.overrides.push_back({std::string(change.key()), json_text_of(change), change.where()});
    }
  }
  if (const auto state = root.find("state")) test.state = state->file_path();
  if (const auto store = root.find("store")) test.form = store->keyword<GoldenForm>();
  if (const auto tolerance = root.find("tolerance")) {
    test.tolerances = read_tolerances(*tolerance);
    if (test.form.value_or(GoldenForm::kCache) != GoldenForm::kCache) {
      tolerance->fail(R"(only a cache can be compared to a tolerance; remove this, or use "store": "cache")");
    }
    test.form = GoldenForm::kCache;
  }
  return test;
}

std::filesystem::path golden_path(const std::filesystem::path& case_file, GoldenForm form) {
  return case_file.parent_path() / (case_file.stem().string().append(kGoldenSuffixes[form == GoldenForm::kHashes]));
}

}  // namespace kiln
