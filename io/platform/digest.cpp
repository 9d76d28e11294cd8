#include "io/platform/digest.h"

#include <xxhash.h>

#include "io/platform/bytes.h"

namespace kiln {

struct Digest::State {
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash{XXH3_createState(), XXH3_freeState};
};

Digest::Digest() : state_(std::make_unique<State>()) {
  if (!state_->hash) throw std::bad_alloc();
  XXH3_64bits_reset(state_->hash.get());
}

Digest::~Digest() = default;

void Digest::add(std::string_view bytes) { XXH3_64bits_update(state_->hash.get(), bytes.data(), bytes.size()); }

std::uint64_t Digest::value() const { return XXH3_64bits_digest(state_->hash.get()); }

std::string Digest::text() const {
  std::string digits(16, '0');
  std::uint64_t rest = value();
  for (auto digit = digits.rbegin(); rest != 0; ++digit, rest /= 16) *digit = "0123456789abcdef"[rest % 16];
  return digits;
}

std::uint64_t checksum_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void append_checksum(std::string& bytes) { bytes += bytes_of(checksum_of(bytes)); }

std::optional<std::string_view> without_checksum(std::string_view bytes) {
  if (bytes.size() < sizeof(std::uint64_t)) return std::nullopt;
  bytes.remove_suffix(sizeof(std::uint64_t));
  return from_bytes<std::uint64_t>(bytes.data() + bytes.size()) == checksum_of(bytes) ? std::optional(bytes)
                                                                                      : std::nullopt;
}

}  // namespace kiln
