// Parsed JSON that remembers where each value stood. It is kept in two flat arrays, since a scene may hold millions
// of values.
#pragma once

#include <unordered_map>

#include "io/json/json_value.h"

namespace kiln {

inline constexpr std::size_t kDeepestNesting = 100;

enum class JsonKind : std::uint8_t { kNull, kBoolean, kNumber, kText, kList, kObject };

struct JsonNode {
  double number = 0;        // also a boolean, as 0 or 1
  std::uint32_t first = 0;  // the first child among the nodes, or the text among the strings
  std::uint32_t count = 0;  // of children
  std::uint32_t key = 0;    // of an object's member, among the strings
  std::uint32_t line = 0;
  std::uint16_t source = 0;  // 0 for the file, or the number of the option that set it
  JsonKind kind = JsonKind::kNull;
};

class JsonDocument {
 public:
  // Takes UTF-8 or UTF-16, any line ending, comments and trailing commas. Throws InputError, as for a repeated key.
  explicit JsonDocument(const std::filesystem::path& file);
  JsonDocument(std::string text, const std::filesystem::path& file);  // as if `text` were in that file
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;

  JsonValue root() const { return {*this, nodes_.front()}; }
  const std::filesystem::path& file() const { return file_; }

  // Changes to the document, which end the life of its JsonValues. A path is "solver.tolerance", "bodies[2].mass" or
  // "bodies.crate.mass", which finds a list's item by its name. A value that is not JSON is taken as text. Messages
  // about the new value name `option` in place of a line.
  void set(std::string_view path, std::string_view value, const std::string& option);
  void remove(std::string_view section, std::string_view key);

  // For text that only stands for its file: a place in it is then just that file.
  void forget_places() { has_places_ = false; }

  std::span<const JsonNode> children(const JsonNode& node) const;
  const std::string& string(std::uint32_t index) const { return strings_[index]; }
  std::string place_of(const JsonNode& node) const;

 private:
  class Parser;

  JsonNode parse(std::string text, std::uint16_t source);
  std::uint32_t intern(const std::string& text);
  std::uint32_t step_into(std::uint32_t parent, std::string_view& path, const std::string& option);
  std::uint32_t member_made(std::uint32_t object, const std::string& key);
  bool find_path(const JsonNode& from, const JsonNode& to, std::string& path) const;

  std::filesystem::path file_;
  bool has_places_ = true;
  std::vector<std::string> sources_;  // the file's name, then the options
  std::vector<JsonNode> nodes_;       // the root, then runs of siblings
  std::vector<std::string> strings_;  // each one once
  std::unordered_map<std::string, std::uint32_t> string_indices_;
};

}  // namespace kiln
