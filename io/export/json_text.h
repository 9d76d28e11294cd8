// Builds compact JSON straight into text, for outputs that are too large to hold as a tree.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "core/math/quat.h"

namespace kiln {

class JsonObject;

class JsonArray {
 public:
  JsonArray() = default;
  JsonArray(std::initializer_list<double> numbers);

  // These return the new item's index.
  std::uint32_t add(double number);
  std::uint32_t add(std::string_view string);
  std::uint32_t add(const JsonObject& object);

  bool empty() const { return count_ == 0; }
  std::string text() const { return "[" + items_ + "]"; }

 private:
  std::uint32_t add_text(std::string_view json);

  std::string items_;
  std::uint32_t count_ = 0;
};

class JsonObject {
 public:
  JsonObject& set(std::string_view key, double number);  // null if it is not finite
  JsonObject& set(std::string_view key, std::string_view string);
  JsonObject& set(std::string_view key, const Vec3& v) { return set(key, JsonArray{v.x, v.y, v.z}); }
  JsonObject& set(std::string_view key, const Quat& q) { return set(key, JsonArray{q.x, q.y, q.z, q.w}); }
  JsonObject& set(std::string_view key, const JsonArray& array) { return set_text(key, array.text()); }
  JsonObject& set(std::string_view key, const JsonObject& object) { return set_text(key, object.text()); }
  JsonObject& set_flag(std::string_view key, bool flag) { return set_text(key, flag ? "true" : "false"); }

  const std::string& members() const { return members_; }  // without the braces
  std::string text() const { return "{" + members_ + "}"; }

 private:
  JsonObject& set_text(std::string_view key, std::string_view json);

  std::string members_;
};

}  // namespace kiln
