#pragma once

#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <type_traits>

namespace kiln {

// Room for plain values that are written before they are read. It is neither cleared nor copied as it grows, so only
// the part that has been used takes memory.
template <class T>
requires std::is_trivially_copyable_v<T>
class ScratchArray {
 public:
  // The items hold anything.
  std::span<T> take(std::size_t count) {
    if (count > capacity_) {
      items_.reset();
      capacity_ = 0;
      items_.reset(static_cast<T*>(::operator new(2 * count * sizeof(T), kAlignment)));
      capacity_ = 2 * count;
    }
    return {items_.get(), count};
  }

  // The same, but the first `kept` stay as they were.
  std::span<T> grow(std::size_t count, std::size_t kept) {
    if (count <= capacity_ || kept == 0) return take(count);
    const std::unique_ptr<T, Free> old = std::move(items_);
    std::memcpy(take(count).data(), old.get(), kept * sizeof(T));
    return {items_.get(), count};
  }

 private:
  static constexpr std::align_val_t kAlignment{64};
  static_assert(alignof(T) <= static_cast<std::size_t>(kAlignment));

  struct Free {
    void operator()(T* items) const { ::operator delete(items, kAlignment); }
  };

  std::unique_ptr<T, Free> items_;
  std::size_t capacity_ = 0;
};

}  // namespace kiln
