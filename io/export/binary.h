// Arrays of 32-bit numbers as graphics cards and glTF want them.
#pragma once

#include <bit>
#include <string>
#include <string_view>
#include <vector>

#include "core/math/vec3.h"

namespace kiln {

static_assert(std::endian::native == std::endian::little, "the formats that hold these arrays are little-endian");

template <class Item>
std::string_view bytes_of(const std::vector<Item>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

inline std::vector<float> as_floats(const std::vector<Vec3>& vectors) {
  std::vector<float> floats;
  floats.reserve(3 * vectors.size());
  for (const Vec3& v : vectors) {
    for (int axis = 0; axis < 3; ++axis) floats.push_back(static_cast<float>(v[axis]));
  }
  return floats;
}

}  // namespace kiln
