// Values to bytes and back. The writer and the reader are called alike, so one list of a struct's fields serves both.
// Numbers are stored one by one as they lie in memory: no padding and no pointer reaches the bytes.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "core/base/boxed.h"
#include "core/math/aabb.h"
#include "core/math/mat3.h"
#include "core/math/pose.h"
#include "core/math/twist.h"
#include "core/world/saved_bytes.h"

namespace kiln {

template <class T, class... Types>
concept OneOf = (std::is_same_v<T, Types> || ...);

// Numbers, and the commonest structs of nothing but doubles.
template <class T>
concept ArchivedAsItIs = std::is_arithmetic_v<T> || std::is_enum_v<T> || OneOf<T, Vec3, Quat, Mat3, Aabb, Pose, Twist>;

// A vector or a string of them, whose bytes are moved at once. A bool may hold no value but 0 and 1.
template <class T>
concept ArchivedInBulk = requires(T list) {
  list.data();
  list.resize(0);
}
&&ArchivedAsItIs<typename T::value_type> && !std::is_same_v<typename T::value_type, bool>;

// Lists::fields(archive, value) names the fields of each struct.
template <class Lists>
class ArchiveWriter {
 public:
  void operator()(const auto&... values) { (put(values), ...); }

  static void stream(const ByteSink& sink, const auto&... values) {
    ArchiveWriter archive(sink);
    archive(values...);
    archive.flush();
  }

  static std::string bytes_of(const auto&... values) {
    std::string bytes;
    stream([&](std::string_view part) { bytes += part; }, values...);
    return bytes;
  }

 private:
  explicit ArchiveWriter(const ByteSink& sink) : sink_(sink) {}

  void flush() { sink_({part_.data(), std::exchange(size_, 0)}); }

  void put_bytes(std::string_view bytes) {
    while (size_ + bytes.size() > part_.size()) {
      const std::size_t taken = bytes.copy(part_.data() + size_, part_.size() - size_);
      size_ += taken;
      bytes.remove_prefix(taken);
      flush();
    }
    size_ += bytes.copy(part_.data() + size_, bytes.size());
  }

  template <class T>
  void put(const T& value) {
    if constexpr (ArchivedAsItIs<T>) {
      if (size_ + sizeof value > part_.size()) flush();
      std::memcpy(part_.data() + size_, &value, sizeof value);
      size_ += sizeof value;
    } else if constexpr (ArchivedInBulk<T>) {
      put(std::uint64_t{value.size()});
      put_bytes({reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]});
    } else if constexpr (requires { value.size(), value.begin(); }) {
      put(std::uint64_t{value.size()});
      for (const auto& item : value) put(item);
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply([this](const auto&... parts) { (this->put(parts), ...); }, value);
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value());
      if (value) put(*value);
    } else {
      Lists::fields(*this, value);
    }
  }

  const ByteSink& sink_;
  std::array<char, 1 << 14> part_;  // it stays in the processor's nearest cache
  std::size_t size_ = 0;
};

// Throws UnfitSavedRun. No count is trusted: whatever is made has first been found in the bytes. What the values hold
// already is filled in place, so fields that a list leaves out stay as they were.
template <class Lists>
class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view bytes) : bytes_(bytes) {}

  void operator()(auto&... values) { (get(values), ...); }

  bool is_used_up() const { return bytes_.empty(); }
  std::string_view rest() const { return bytes_; }

 private:
  template <class T>
  T taken() {
    T value{};
    get(value);
    return value;
  }

  template <class T>
  void get(T& value) {
    if constexpr (ArchivedAsItIs<T>) {
      if (bytes_.size() < sizeof value) throw UnfitSavedRun("it ends too soon");
      std::memcpy(&value, bytes_.data(), sizeof value);
      bytes_.remove_prefix(sizeof value);
    } else if constexpr (ArchivedInBulk<T>) {
      const auto count = taken<std::uint64_t>();
      if (count > bytes_.size() / sizeof value[0]) throw UnfitSavedRun("it ends too soon");
      value.resize(count);
      bytes_.remove_prefix(bytes_.copy(reinterpret_cast<char*>(value.data()), count * sizeof value[0]));
    } else if constexpr (requires { value.push_back({}); }) {
      const auto count = taken<std::uint64_t>();
      if (count < value.size()) value.resize(count);
      for (std::size_t i = 0; i < count; ++i) get(i < value.size() ? value[i] : value.emplace_back());
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply([this](auto&... parts) { (this->get(parts), ...); }, value);
    } else {
      Lists::fields(*this, value);
    }
  }

  void get(bool& value) { value = taken<std::uint8_t>() != 0; }

  void get(std::vector<bool>& flags) {
    flags.clear();
    for (auto count = taken<std::uint64_t>(); count > 0; --count) flags.push_back(taken<bool>());
  }

  template <class T>
  void get(std::optional<T>& value) {
    value = taken<bool>() ? std::optional(taken<T>()) : std::nullopt;
  }

  template <class T>
  void get(Boxed<T>& value) {
    taken<bool>() ? get(value.ensure()) : value.reset();
  }

  template <class T, std::size_t Size>
  void get(std::array<T, Size>& items) {
    if (taken<std::uint64_t>() != Size) throw UnfitSavedRun("an array has the wrong length");
    for (T& item : items) get(item);
  }

  template <class T>
  void get(std::set<T>& items) {
    const auto list = taken<std::vector<T>>();
    items = {list.begin(), list.end()};
  }

  template <class Key, class T>
  void get(std::map<Key, T>& items) {
    const auto list = taken<std::vector<std::pair<Key, T>>>();
    items = {list.begin(), list.end()};
  }

  std::string_view bytes_;
};

}  // namespace kiln
