#include "io/json/json_value.h"

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/json/json_document.h"
#include "io/platform/bytes.h"

namespace kiln {
namespace {

std::string describe(const JsonDocument& document, const JsonNode& node) {
  constexpr std::size_t kLongestShown = 80;
  switch (node.kind) {
    case JsonKind::kBoolean: return node.number != 0 ? "true" : "false";
    case JsonKind::kNumber: return number_text(node.number);
    case JsonKind::kText: {
      const std::string& text = document.string(node.first);
      return text.size() > kLongestShown ? "a long text" : "the text " + in_quotes(text);
    }
    case JsonKind::kList: return "a list of " + counted(node.count, "item");
    case JsonKind::kObject: return "an object";
    case JsonKind::kNull: break;
  }
  return "null";
}

}  // namespace

bool JsonValue::is_boolean() const { return node_->kind == JsonKind::kBoolean; }
bool JsonValue::is_number() const { return node_->kind == JsonKind::kNumber; }
bool JsonValue::is_text() const { return node_->kind == JsonKind::kText; }
bool JsonValue::is_list() const { return node_->kind == JsonKind::kList; }
bool JsonValue::is_object() const { return node_->kind == JsonKind::kObject; }

std::span<const JsonNode> JsonValue::object_nodes() const {
  if (!is_object()) fail_expecting("an object in { }");
  return document_->children(*node_);
}

std::span<const JsonNode> JsonValue::list_nodes() const {
  if (!is_list()) fail_expecting("a list in [ ]");
  return document_->children(*node_);
}

std::vector<JsonValue> JsonValue::values_of(std::span<const JsonNode> nodes) const {
  std::vector<JsonValue> values;
  values.reserve(nodes.size());
  for (const JsonNode& node : nodes) values.emplace_back(*document_, node);
  return values;
}

void JsonValue::allow_keys(Words keys) const {
  for (const JsonNode& node : object_nodes()) {
    const JsonValue member(*document_, node);
    if (std::ranges::find(keys, member.key()) != keys.end()) continue;
    const std::string_view nearest = nearest_word(member.key(), keys);
    member.fail(nearest.empty() ? "unknown key; the keys here are " + listed(keys, "and")
                                : "unknown key; did you mean " + std::string(nearest) + "?");
  }
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  for (const JsonNode& node : object_nodes()) {
    if (document_->string(node.key) == key) return JsonValue(*document_, node);
  }
  return std::nullopt;
}

JsonValue JsonValue::at(std::string_view key) const {
  const auto member = find(key);
  if (!member) fail("the key " + in_quotes(key) + " is missing");
  return *member;
}

void JsonValue::forbid_together(std::string_view key, std::string_view other) const {
  if (has(key) && has(other)) at(other).fail("give " + std::string(key) + " or " + std::string(other) + ", not both");
}

std::vector<JsonValue> JsonValue::members() const { return values_of(object_nodes()); }
std::string_view JsonValue::key() const { return document_->string(node_->key); }

std::vector<JsonValue> JsonValue::items() const { return values_of(list_nodes()); }
std::size_t JsonValue::size() const { return list_nodes().size(); }

JsonValue JsonValue::item(std::size_t index) const {
  if (index >= size()) fail_expecting("a list of at least " + counted(static_cast<std::int64_t>(index) + 1, "item"));
  return {*document_, list_nodes()[index]};
}

void JsonValue::require_size(std::size_t count, std::string_view form) const {
  if (!is_list() || size() != count) fail_expecting(form);
}

bool JsonValue::boolean() const {
  if (!is_boolean()) fail_expecting("true or false");
  return node_->number != 0;
}

double JsonValue::number(const Range& range) const {
  if (!is_number()) fail_expecting(is_text() ? "a number, without quotes or a unit" : "a number");
  if (!range.holds(node_->number)) fail_expecting(wanted_instead_of(node_->number, range));
  return node_->number;
}

std::int64_t JsonValue::integer(std::int64_t low, std::int64_t high) const {
  const double value = node_->number;
  constexpr double kLargestExact = 0x1p53;
  const bool whole = is_number() && value == std::floor(value) && std::abs(value) <= kLargestExact;
  if (!whole || static_cast<std::int64_t>(value) < low || static_cast<std::int64_t>(value) > high) {
    fail_expecting("a whole number from " + std::to_string(low) + " to " + std::to_string(high));
  }
  return static_cast<std::int64_t>(value);
}

const std::string& JsonValue::text() const {
  if (!is_text()) fail_expecting("text in double quotes");
  return document_->string(node_->first);
}

Vec3 JsonValue::vec3(const Range& range) const {
  require_size(3, "three numbers [x, y, z]");
  return {item(0).number(range), item(1).number(range), item(2).number(range)};
}

std::filesystem::path JsonValue::file_path() const {
  std::string path = text();
  if (path.empty()) fail_expecting("a file's name");
  if (std::ranges::any_of(path, [](unsigned char c) { return c < ' '; })) {
    fail(R"(a single backslash starts an escape such as \t or \n; in a path, write / or \\)");
  }
  std::ranges::replace(path, '\\', '/');
  return document_->file().parent_path() / path;
}

std::size_t JsonValue::keyword_index(Words words) const {
  if (!is_text()) fail_expecting(listed(words));
  const auto found = std::ranges::find(words, std::string_view(lower_case(text())));
  if (found == words.end()) fail("unknown value " + in_quotes(text()) + "; " + suggestion(text(), words));
  return found - words.begin();
}

bool JsonValue::boolean_or(std::string_view key, bool fallback) const {
  const auto member = find(key);
  return member ? member->boolean() : fallback;
}

double JsonValue::number_or(std::string_view key, double fallback, const Range& range) const {
  return optional_number(key, range).value_or(fallback);
}

std::optional<double> JsonValue::optional_number(std::string_view key, const Range& range) const {
  const auto member = find(key);
  return member ? std::optional(member->number(range)) : std::nullopt;
}

Vec3 JsonValue::vec3_or(std::string_view key, const Vec3& fallback) const {
  const auto member = find(key);
  return member ? member->vec3() : fallback;
}

std::string JsonValue::where() const { return document_->place_of(*node_); }

void JsonValue::fail(std::string_view message) const { throw InputError(where().append(": ").append(message)); }

void JsonValue::fail_expecting(std::string_view expected) const {
  fail("expected " + std::string(expected) + ", but found " + describe(*document_, *node_));
}

std::string json_text(const JsonValue& value) {
  if (value.is_text()) return in_quotes(value.text());
  if (!value.is_list() && !value.is_object()) return describe(value.document(), value.node());
  std::vector<std::string> parts;
  for (const JsonValue& part : value.is_list() ? value.items() : value.members())
    parts.push_back((value.is_list() ? "" : in_quotes(part.key()) + ": ") + json_text(part));
  return value.is_list() ? "[" + joined(parts, ", ") + "]" : "{" + joined(parts, ", ") + "}";
}

void check_format_version(const JsonValue& version, int newest) {
  if (version.is_number() && version.number() > newest) {
    version.fail("this file is in format " + number_text(version.number()) + ", and this kiln reads up to format " +
                 std::to_string(newest) + "; use a newer kiln");
  }
  if (!version.is_number() || version.number() < 1 || version.number() != std::floor(version.number())) {
    version.fail_expecting("the format's version, " + std::to_string(newest));
  }
}

}  // namespace kiln
