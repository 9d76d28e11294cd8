#pragma once

#include <cassert>
#include <cstddef>
#include <new>

namespace kiln {

// A short list of plain values on the stack. Unlike an array, it costs nothing to create.
template <class T, std::size_t Capacity>
class InlineVector {
 public:
  InlineVector() {}  // NOLINT(modernize-use-equals-default): the items must stay uninitialised
  InlineVector(const InlineVector& other) { *this = other; }
  InlineVector& operator=(const InlineVector& other) {
    if (this == &other) return *this;
    clear();
    for (const T& item : other) push_back(item);
    return *this;
  }

  void push_back(const T& item) {
    assert(!full());
    new (items + size_++) T(item);
  }
  T pop_back() { return items[--size_]; }
  void clear() { size_ = 0; }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ == Capacity; }
  T& operator[](std::size_t i) { return items[i]; }
  const T& operator[](std::size_t i) const { return items[i]; }
  T* begin() { return items; }
  T* end() { return items + size_; }
  const T* begin() const { return items; }
  const T* end() const { return items + size_; }

 private:
  std::size_t size_ = 0;
  union {
    T items[Capacity];
  };
};

}  // namespace kiln
