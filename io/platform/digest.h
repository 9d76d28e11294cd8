#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace kiln {

// XXH3-64 of bytes that arrive in pieces.
class Digest {
 public:
  Digest();
  ~Digest();

  void add(std::string_view bytes);
  std::uint64_t value() const;
  std::string text() const;  // 16 hexadecimal digits

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The same of bytes that are all there.
std::uint64_t checksum_of(std::string_view bytes);

void append_checksum(std::string& bytes);
// Nothing unless the bytes end in the checksum of the rest.
std::optional<std::string_view> without_checksum(std::string_view bytes);

}  // namespace kiln
