#include "io/jobs/wedge/manifest.h"

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "io/json/json_document.h"
#include "io/json/json_value.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;

constexpr int kManifestVersion = 1;

// A link to the file itself is kept, since a scene's paths start from where the link is.
std::string path_from(const fs::path& folder, const fs::path& file) {
  const fs::path home = file_identity(fs::absolute(file).parent_path());
  return (home / file.filename()).lexically_relative(file_identity(fs::absolute(folder))).string();
}

std::vector<std::string> texts_in(const JsonValue& list) {
  std::vector<std::string> texts;
  for (const JsonValue& item : list.items()) texts.push_back(item.text());
  return texts;
}

}  // namespace

std::string manifest_text(const Wedge& wedge) {
  using Json = nlohmann::ordered_json;
  Json root = {{"kiln_wedge", kManifestVersion}, {"scene", path_from(wedge.folder, wedge.scene)}};
  if (wedge.state) root["state"] = path_from(wedge.folder, *wedge.state);
  if (wedge.forces) root["forces"] = true;
  for (const char* list : {"set", "vary", "formats", "options", "variations"}) root[list] = Json::array();
  for (const SceneOverride& change : wedge.fixed)
    root["set"].push_back({{"path", change.path}, {"value", change.value}});
  for (const WedgeAxis& axis : wedge.axes) root["vary"].push_back({{"path", axis.path}, {"values", axis.values}});
  root["formats"] = wedge.formats;
  for (const auto& [name, value] : wedge.options) root["options"].push_back({{"name", name}, {"value", value}});
  for (std::size_t index = 0; index < wedge.size(); ++index) {
    Json values = Json::array();
    for (std::size_t axis = 0; axis < wedge.axes.size(); ++axis) values.push_back(wedge.value(index, axis));
    root["variations"].push_back({{"index", index}, {"folder", wedge.name(index)}, {"values", std::move(values)}});
  }
  try {
    return root.dump(2) + "\n";
  } catch (const Json::type_error&) {
    throw InputError("the scene's path or a value is not UTF-8, so " + std::string(kWedgeManifest) +
                     " cannot hold it; rename it");
  }
}

Wedge read_manifest(const fs::path& folder) {
  const JsonDocument document(folder / kWedgeManifest);
  const JsonValue root = document.root();
  if (!root.is_object() || !root.has("kiln_wedge")) {
    root.fail("this is not the manifest of a wedge; move it, or choose another folder");
  }
  check_format_version(root.at("kiln_wedge"), kManifestVersion);
  root.allow_keys({"kiln_wedge", "scene", "state", "forces", "set", "vary", "formats", "options", "variations"});
  const auto path_at = [&](const JsonValue& path) { return (file_identity(folder) / path.text()).lexically_normal(); };
  Wedge wedge{.folder = folder, .scene = path_at(root.at("scene")), .formats = texts_in(root.at("formats"))};
  if (const auto state = root.find("state")) wedge.state = path_at(*state);
  if (const auto forces = root.find("forces")) wedge.forces = forces->boolean();
  for (const JsonValue& item : root.at("set").items()) {
    const std::string &path = item.at("path").text(), &value = item.at("value").text();
    wedge.fixed.push_back({path, value, "--set " + path + "=" + value});
  }
  for (const JsonValue& item : root.at("vary").items()) {
    wedge.axes.push_back({item.at("path").text(), texts_in(item.at("values"))});
  }
  for (const JsonValue& item : root.at("options").items()) {
    wedge.options.emplace_back(item.at("name").text(), item.at("value").text());
  }
  try {
    check_wedge(wedge);
  } catch (const InputError& error) {
    root.fail(error.what());
  }
  return wedge;
}

}  // namespace kiln
