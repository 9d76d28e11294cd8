#include "io/jobs/golden/recipe.h"

#include "core/base/error.h"
#include "io/json/json_document.h"
#include "io/mesh/read_mesh_file.h"
#include "io/platform/digest.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

constexpr std::size_t kLongestValue = 60;  // a longer one is known by its digest
constexpr char kDigestMark = '#';

std::string marked_digest(std::string_view bytes) {
  Digest digest;
  digest.add(bytes);
  return kDigestMark + digest.text();
}

// Without its quotes, and with no tab or line break.
std::string escaped(std::string_view text) {
  const std::string quoted = in_quotes(text);
  return quoted.substr(1, quoted.size() - 2);
}

// An item goes by its name or the file that it imports, so that one more before it changes nothing.
std::string label_of(const JsonValue& item, std::size_t index) {
  for (const char* key : {"name", "import"}) {
    if (const auto own = item.find(key); own && own->is_text()) return escaped(own->text());
  }
  return std::to_string(index);
}

void add_values(const JsonValue& value, const std::string& path, Recipe& recipe) {
  if (value.is_object() && !value.members().empty()) {
    for (const JsonValue& member : value.members())
      add_values(member, path + (path.empty() || path.ends_with(' ') ? "" : ".") + escaped(member.key()), recipe);
  } else if (value.is_list() && value.size() > 0 && std::ranges::all_of(value.items(), &JsonValue::is_object) &&
             !path.ends_with("keys")) {
    std::map<std::string, int> uses;
    for (std::size_t i = 0; i < value.size(); ++i) {
      const std::string label = label_of(value.item(i), i);
      add_values(value.item(i), path + "[" + (++uses[label] == 1 ? label : std::to_string(i)) + "]", recipe);
    }
  } else {
    const std::string text = json_text_of(value);
    recipe[path] = text.size() > kLongestValue ? marked_digest(text) : text;
  }
}

bool add_if_scene(const std::filesystem::path& file, const std::string& path, Recipe& recipe) {
  if (lower_extension(file) != ".json") return false;
  const JsonDocument document(file);
  if (!document.root().is_object() || !document.root().has("kiln")) return false;
  add_values(document.root(), path, recipe);
  return true;
}

// The item of a list that a path is in, as "bodies[crate]"; or nothing.
std::string item_of(const std::string& path) { return path.substr(0, path.find("].") + 1); }

bool has_item(const Recipe& recipe, const std::string& item) {
  const auto next = recipe.lower_bound(item + ".");
  return item.empty() || (next != recipe.end() && next->first.starts_with(item + "."));
}

}  // namespace

Recipe recipe_of(const GoldenCase& test, std::span<const std::filesystem::path> files) {
  Recipe recipe;
  const std::filesystem::path folder = file_identity(files[0]).parent_path();
  for (const std::filesystem::path& file : files) {
    const std::filesystem::path inside = file_identity(file).lexically_relative(folder);
    const std::string name = escaped((inside.empty() || *inside.begin() == ".." ? file.filename() : inside).string());
    if (!std::filesystem::is_regular_file(file) || add_if_scene(file, &file == files.data() ? "" : name + ": ", recipe))
      continue;
    recipe[name] = marked_digest(read_input(file, kLargestMeshFile));
  }
  for (const SceneOverride& change : test.overrides) recipe[escaped(change.path)] = change.value;
  recipe.erase("kiln");
  recipe.erase("$schema");
  return recipe;
}

std::string recipe_text(const Recipe& recipe) {
  std::string text;
  for (const auto& [path, value] : recipe) text.append(path).append("\t").append(value).append("\n");
  return text;
}

Recipe parse_recipe(std::string_view text) {
  Recipe recipe;
  for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
    const std::string_view line = text.substr(0, end);
    if (const std::size_t tab = line.find('\t'); tab != line.npos)
      recipe.emplace(line.substr(0, tab), line.substr(tab + 1));
  }
  return recipe;
}

std::vector<std::string> recipe_changes(const Recipe& before, const Recipe& after) {
  constexpr std::size_t kMostLines = 8;
  std::vector<std::string> lines;
  const auto add_lone = [&](const Recipe& these, const Recipe& others, const std::string& verb) {
    for (const auto& [path, value] : these) {
      if (others.contains(path)) continue;
      const std::string item = item_of(path);
      const std::string line =
          has_item(others, item) ? path + verb + (value.starts_with(kDigestMark) ? "" : ": " + value) : item + verb;
      if (lines.empty() || lines.back() != line) lines.push_back(line);
    }
  };
  for (const auto& [path, value] : before) {
    const auto now = after.find(path);
    if (now == after.end() || now->second == value) continue;
    const bool has_values = !value.starts_with(kDigestMark) && !now->second.starts_with(kDigestMark);
    lines.push_back(path + " changed" + (has_values ? " from " + value + " to " + now->second : ""));
  }
  add_lone(after, before, " was added");
  add_lone(before, after, " was removed");
  if (lines.size() <= kMostLines) return lines;
  const std::size_t more = lines.size() - kMostLines;
  lines.resize(kMostLines);
  lines.push_back("and " + counted(static_cast<std::int64_t>(more), "more change"));
  return lines;
}

}  // namespace kiln
