#pragma once

#include <cstdint>
#include <string>

namespace kiln {

// Zigzagged, so that small numbers of either sign are short, and then seven bits to a byte, the lowest first.
inline void append_varint(std::string& out, std::int64_t value) {
  auto rest = static_cast<std::uint64_t>(value < 0 ? -2 * value - 1 : 2 * value);
  for (; rest >= 0x80; rest >>= 7) out += static_cast<char>(rest | 0x80);
  out += static_cast<char>(rest);
}

}  // namespace kiln
