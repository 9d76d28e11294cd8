// Writes JSON a line at a time, for files that are too long to build in memory or that are laid out for diffs.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "core/math/vec3.h"

namespace kiln {

// An object on one line, with its members in the order that they were added.
class JsonLine {
 public:
  JsonLine& text(std::string_view key, std::string_view value);
  JsonLine& number(std::string_view key, double value);
  JsonLine& numbers(std::string_view key, std::initializer_list<double> values);
  JsonLine& vec3(std::string_view key, const Vec3& v) { return numbers(key, {v.x, v.y, v.z}); }
  JsonLine& boolean(std::string_view key, bool value);
  JsonLine& object(std::string_view key, const JsonLine& value);

  std::string str() const { return "{" + members_ + "}"; }

 private:
  void begin_member(std::string_view key);

  std::string members_;
};

}  // namespace kiln
