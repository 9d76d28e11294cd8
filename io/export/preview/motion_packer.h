// Packs the preview's motion, which page/shot.js unpacks.
//
// Samples come in chunks that can be unpacked on their own. For each sample and body there is a byte of flags, and
// then, unless the body is unchanged, 13 numbers: position, rotation (xyzw), velocity and angular velocity. Each is
// rounded to a whole number of quanta, and what is stored is the change in its step from one sample to the next, as
// a zigzag varint. Smooth motion then takes a byte or two for a number.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/frame/shot.h"

namespace kiln {

class MotionPacker {
 public:
  static constexpr std::size_t kChannels = 13;

  explicit MotionPacker(const Shot& shot);

  const std::array<double, kChannels>& quanta() const { return quanta_; }
  std::size_t samples_per_chunk() const { return samples_per_chunk_; }
  std::size_t samples_held() const { return samples_held_; }

  void add(const Frame& frame);
  std::string take_chunk();  // and starts the next

 private:
  using Counts = std::array<std::int64_t, kChannels>;
  struct History {
    Counts value{}, step{};
  };

  Counts rounded(const BodySample& sample) const;

  std::array<double, kChannels> quanta_{};
  std::size_t samples_per_chunk_;
  std::size_t samples_held_ = 0;
  std::vector<History> histories_;
  std::string bytes_;
};

}  // namespace kiln
