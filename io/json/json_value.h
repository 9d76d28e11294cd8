// A cursor over a JsonDocument. Every getter checks what it reads, and throws an InputError that names the file, the
// line, the JSON path and what was expected.
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/math/quat.h"
#include "core/text/text.h"

namespace kiln {

class JsonDocument;
struct JsonNode;

// Cheap to copy, and valid for as long as its document.
class JsonValue {
 public:
  JsonValue(const JsonDocument& document, const JsonNode& node) : document_(&document), node_(&node) {}

  bool is_boolean() const;
  bool is_number() const;
  bool is_text() const;
  bool is_list() const;
  bool is_object() const;

  // Objects. Call allow_keys first: a misspelt key is then reported as that, and not as a missing one.
  void allow_keys(Words keys) const;
  void allow_keys(std::initializer_list<std::string_view> keys) const { allow_keys(Words(keys.begin(), keys.size())); }
  std::optional<JsonValue> find(std::string_view key) const;
  JsonValue at(std::string_view key) const;  // a required key
  bool has(std::string_view key) const { return find(key).has_value(); }
  void forbid_together(std::string_view key, std::string_view other) const;
  std::vector<JsonValue> members() const;  // sorted by key
  std::string_view key() const;            // of a member
  // Lists.
  std::vector<JsonValue> items() const;
  std::size_t size() const;
  JsonValue item(std::size_t index) const;
  void require_size(std::size_t count, std::string_view form) const;  // `form` is an example, such as "[x, y, z]"

  bool boolean() const;
  double number(const Range& range = {}) const;
  std::int64_t integer(std::int64_t low, std::int64_t high) const;  // 25.0 counts
  const std::string& text() const;
  Vec3 vec3(const Range& range = {}) const;

  // Relative to the document's folder, with either kind of slash. The file need not exist.
  std::filesystem::path file_path() const;

  // The place among `words` of a keyword in any letter case. `Enum` lists its values in the same order.
  std::size_t keyword_index(Words words) const;
  template <class Enum>
  Enum keyword() const {
    return static_cast<Enum>(keyword_index(words_of(Enum{})));
  }

  // Optional keys of an object.
  bool boolean_or(std::string_view key, bool fallback) const;
  double number_or(std::string_view key, double fallback, const Range& range = {}) const;
  std::optional<double> optional_number(std::string_view key, const Range& range = {}) const;
  Vec3 vec3_or(std::string_view key, const Vec3& fallback) const;

  // "scene.json:12: bodies[3].position". It searches the document, so it is for messages only.
  std::string where() const;
  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void fail_expecting(std::string_view expected) const;  // "expected ..., but found ..."

  const JsonDocument& document() const { return *document_; }
  const JsonNode& node() const { return *node_; }

 private:
  std::span<const JsonNode> object_nodes() const;
  std::span<const JsonNode> list_nodes() const;
  std::vector<JsonValue> values_of(std::span<const JsonNode> nodes) const;

  const JsonDocument* document_;
  const JsonNode* node_;
};

// On one line, with its keys sorted.
std::string json_text(const JsonValue& value);

// Fails unless the number that names a file's format is one from 1 to `newest`.
void check_format_version(const JsonValue& version, int newest);

}  // namespace kiln
