#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace kiln {

// The exclusive or of two values' bits. It is its own inverse, and leaves zeros where values are close.
template <class T>
T bit_difference(const T& a, const T& b) {
  using Bits = std::array<std::uint64_t, sizeof(T) / 8>;
  auto bits = std::bit_cast<Bits>(a);
  const auto other = std::bit_cast<Bits>(b);
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] ^= other[i];
  return std::bit_cast<T>(bits);
}

}  // namespace kiln
