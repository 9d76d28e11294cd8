#include "io/json/json_document.h"

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

constexpr std::size_t kLargestFile = std::size_t{512} << 20;

// Takes the first step off a path: "a" from "a.b", "a[2]" or "[a].b".
std::string take_step(std::string_view& path, const std::string& option) {
  const bool bracketed = path.starts_with('[');
  const std::size_t end = bracketed ? path.find(']') : std::min(path.find_first_of(".["), path.size());
  const std::size_t begin = bracketed ? 1 : 0;
  if (end == std::string_view::npos || end == begin) {
    throw InputError(option + ": expected a path such as solver.tolerance, bodies[2].mass or bodies.crate.mass");
  }
  std::string step(path.substr(begin, end - begin));
  path.remove_prefix(end + begin);
  if (path.starts_with('.')) path.remove_prefix(1);
  return step;
}

// The place in `list` of the item that has `step` as its name or, failing that, as its index.
std::size_t find_item(const JsonValue& list, const std::string& step, const std::string& option) {
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const auto name = list.item(i).is_object() ? list.item(i).find("name") : std::nullopt;
    if (!name || !name->is_text()) continue;
    if (name->text() == step) return i;
    names.emplace_back(name->text());
  }
  if (const auto index = parse_number<std::size_t>(step); index && *index < list.size()) return *index;
  const std::string_view nearest = nearest_word(step, names);
  throw InputError(option + ": " + list.where() + " has no item " + in_quotes(step) + "; " +
                   (nearest.empty() ? "give a name, or an index below " + std::to_string(list.size())
                                    : "did you mean " + in_quotes(nearest) + "?"));
}

}  // namespace

JsonDocument::JsonDocument(const std::filesystem::path& file) : JsonDocument(read_input(file, kLargestFile), file) {}

JsonDocument::JsonDocument(std::string text, const std::filesystem::path& file)
    : file_(file), sources_{file.string()}, nodes_(1) {
  intern("");  // the key of whatever has none
  const JsonNode root = parse(decode_text(std::move(text), sources_.front()), 0);
  nodes_.front() = root;
}

std::uint32_t JsonDocument::intern(const std::string& text) {
  const auto [entry, added] = string_indices_.try_emplace(text, strings_.size());
  if (added) strings_.push_back(text);
  return entry->second;
}

std::span<const JsonNode> JsonDocument::children(const JsonNode& node) const {
  if (node.count == 0) return {};
  return {&nodes_[node.first], node.count};
}

void JsonDocument::set(std::string_view path, std::string_view value, const std::string& option) {
  const auto source = static_cast<std::uint16_t>(sources_.size());
  sources_.push_back(option);
  JsonNode node{.first = intern(std::string(value)), .source = source, .kind = JsonKind::kText};
  try {
    node = parse(std::string(value), source);
  } catch (const InputError&) {
    if (value.find_first_of("[{\"") == 0) throw;  // it was meant as JSON
  }
  std::uint32_t target = step_into(0, path, option);
  for (std::size_t depth = 1; !path.empty(); ++depth) {
    if (depth == kDeepestNesting) throw InputError(option + ": the path has too many steps");
    target = step_into(target, path, option);
  }
  node.key = nodes_[target].key;
  nodes_[target] = node;
}

std::uint32_t JsonDocument::step_into(std::uint32_t parent, std::string_view& path, const std::string& option) {
  const std::string step = take_step(path, option);
  const JsonValue value(*this, nodes_[parent]);
  if (value.is_object()) return member_made(parent, step);
  if (value.is_list()) return nodes_[parent].first + find_item(value, step, option);
  throw InputError(option + ": " + value.where() + " is a single value, so it has no " + in_quotes(step));
}

// The member of that key, which is added as an empty object if it is missing.
std::uint32_t JsonDocument::member_made(std::uint32_t object, const std::string& key) {
  const std::span<const JsonNode> old = children(nodes_[object]);
  const auto found = std::ranges::lower_bound(old, key, {}, [&](const JsonNode& node) { return strings_[node.key]; });
  const auto place = static_cast<std::uint32_t>(found - old.begin());
  if (found == old.end() || strings_[found->key] != key) {
    std::vector<JsonNode> members(old.begin(), old.end());
    const auto source = static_cast<std::uint16_t>(sources_.size() - 1);
    members.insert(members.begin() + place, {.key = intern(key), .source = source, .kind = JsonKind::kObject});
    nodes_[object].first = static_cast<std::uint32_t>(nodes_.size());
    nodes_[object].count += 1;
    nodes_.insert(nodes_.end(), members.begin(), members.end());
  }
  return nodes_[object].first + place;
}

void JsonDocument::remove(std::string_view section, std::string_view key) {
  const auto named = [&](const JsonNode& object, std::string_view name) {
    const auto members = std::span(nodes_).subspan(object.count > 0 ? object.first : 0, object.count);
    const auto found = std::ranges::find_if(members, [&](const JsonNode& node) { return strings_[node.key] == name; });
    return std::span(found, members.end());
  };
  const std::span<JsonNode> from_section = named(nodes_.front(), section);
  if (from_section.empty()) return;
  const std::span<JsonNode> from_key = named(from_section.front(), key);
  if (from_key.empty()) return;
  std::shift_left(from_key.begin(), from_key.end(), 1);
  from_section.front().count -= 1;
}

std::string JsonDocument::place_of(const JsonNode& node) const {
  std::string place = sources_[node.source];
  if (node.source == 0 && !has_places_) return place;
  if (node.source == 0) place += ":" + std::to_string(node.line);
  std::string path;
  if (!find_path(nodes_.front(), node, path) || path.empty()) return place;
  return place + ": " + path.substr(path.starts_with('.') ? 1 : 0);
}

// Puts the steps that lead from `from` to `to` at the front of `path`. Returns false if there are none.
bool JsonDocument::find_path(const JsonNode& from, const JsonNode& to, std::string& path) const {
  if (&from == &to) return true;
  const std::span<const JsonNode> nodes = children(from);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!find_path(nodes[i], to, path)) continue;
    const std::string key = in_quotes(strings_[nodes[i].key]);
    path.insert(0, from.kind == JsonKind::kList ? "[" + std::to_string(i) + "]" : "." + key.substr(1, key.size() - 2));
    return true;
  }
  return false;
}

}  // namespace kiln
