// Asks for memory that will soon be read.
#pragma once

#include <span>

namespace kiln {

template <class T>
[[gnu::always_inline]] inline void prefetch_all(std::span<T> items) {
  constexpr std::size_t kCacheLine = 64;
  const auto* bytes = reinterpret_cast<const char*>(items.data());
  for (std::size_t at = 0; at < items.size_bytes(); at += kCacheLine) __builtin_prefetch(bytes + at);
  __asm__ volatile("");  // g++ takes a function that only prefetches for one that does nothing, and drops its calls
}

template <class... T>
[[gnu::always_inline]] inline void prefetch(const T&... items) {
  (prefetch_all(std::span<const T>(&items, 1)), ...);
}

}  // namespace kiln
