#pragma once

#include "io/json/json_value.h"

namespace kiln {

// Gives each name of a collision group one bit.
class CollisionGroups {
 public:
  // Every `groups` is read before any `collides_with`, so that a misspelt name there can be caught.
  std::uint64_t declare(const JsonValue& names);
  std::uint64_t bits_of(const JsonValue& names) const;

 private:
  std::vector<std::string_view> names_{"default"};
};

}  // namespace kiln
