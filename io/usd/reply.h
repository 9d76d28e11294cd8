// The parts of what kiln-usd says of a stage. docs/internals/usd.md describes the whole.
#pragma once

#include <cstring>
#include <nlohmann/json.hpp>
#include <vector>

namespace kiln::usd {

using Reply = nlohmann::json;

// An array that was sent as its bytes. Null gives an empty one.
template <class Item>
std::vector<Item> unpacked(const Reply& packed) {
  if (packed.is_null()) return {};
  const auto& bytes = packed.get_binary();
  std::vector<Item> items(bytes.size() / sizeof(Item));
  if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(Item));
  return items;
}

// Null if there is no such member.
inline const Reply& member(const Reply& object, const char* key) {
  static const Reply kNothing;
  const auto found = object.find(key);
  return found == object.end() ? kNothing : *found;
}

}  // namespace kiln::usd
