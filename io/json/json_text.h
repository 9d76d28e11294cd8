// Writes JSON a line at a time, for files that are too long to build in memory or that are laid out for diffs.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "core/math/vec3.h"

namespace kiln {

class JsonList;

// An object on one line, with its members in the order that they were added.
class JsonLine {
 public:
  JsonLine& text(std::string_view key, std::string_view value);
  JsonLine& number(std::string_view key, double value);
  JsonLine& numbers(std::string_view key, std::initializer_list<double> values);
  JsonLine& vec3(std::string_view key, const Vec3& v) { return numbers(key, {v.x, v.y, v.z}); }
  JsonLine& boolean(std::string_view key, bool value);
  JsonLine& object(std::string_view key, const JsonLine& value);
  JsonLine& list(std::string_view key, const JsonList& value);

  const std::string& members() const { return members_; }  // without the braces
  std::string str() const { return "{" + members_ + "}"; }

 private:
  void begin_member(std::string_view key);

  std::string members_;
};

// A list on one line.
class JsonList {
 public:
  JsonList() = default;
  explicit JsonList(const JsonLine& only_item) { add(only_item); }

  // These return the new item's index.
  std::uint32_t add(double value);
  std::uint32_t add(std::string_view text);
  std::uint32_t add(const JsonLine& object) { return add_json(object.str()); }

  bool empty() const { return count_ == 0; }
  std::uint32_t size() const { return count_; }
  std::string str() const { return "[" + items_ + "]"; }

 private:
  std::uint32_t add_json(std::string_view json);

  std::string items_;
  std::uint32_t count_ = 0;
};

}  // namespace kiln
