#include "io/export/preview/motion_packer.h"

#include <algorithm>
#include <utility>

#include "io/export/preview/varint.h"

namespace kiln {
namespace {

constexpr int kAsleep = 1, kAbsent = 2, kUnchanged = 4;

// JavaScript's numbers are exact up to 2^53, and a zigzagged change of step is up to 8 times a value.
constexpr double kLargestCount = 0x1p49;

// So that the page unpacks a chunk within one refresh of the screen.
constexpr std::size_t kBodySamplesPerChunk = 200'000;

}  // namespace

MotionPacker::MotionPacker(const Shot& shot)
    : samples_per_chunk_(std::clamp<std::size_t>(kBodySamplesPerChunk / (shot.bodies.size() + 1), 4, 64)),
      histories_(shot.bodies.size()) {
  const double position = 1e-6 / metres_in(shot.unit), speed = 1e-3 / metres_in(shot.unit);
  const double rotation = 5e-7, spin = 1e-2;
  quanta_ = {position, position, position, rotation, rotation, rotation, rotation,
             speed,    speed,    speed,    spin,     spin,     spin};
}

MotionPacker::Counts MotionPacker::rounded(const BodySample& sample) const {
  const auto& [p, q] = sample.pose;
  const Vec3 &v = sample.velocity, &w = sample.angular_velocity;
  const double values[kChannels] = {p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z};
  Counts counts;
  for (std::size_t c = 0; c < kChannels; ++c) {
    counts[c] = std::llround(std::clamp(values[c] / quanta_[c], -kLargestCount, kLargestCount));
  }
  return counts;
}

void MotionPacker::add(const Frame& frame) {
  for (BodyId id = 0; id < histories_.size(); ++id) {
    const BodySample& sample = frame.bodies[id];
    History& history = histories_[id];
    const Counts value = rounded(sample);
    const bool unchanged = value == history.value;
    bytes_ += static_cast<char>(sample.asleep * kAsleep + !sample.present * kAbsent + unchanged * kUnchanged);
    for (std::size_t c = 0; c < kChannels; ++c) {
      const std::int64_t step = value[c] - history.value[c];
      if (!unchanged) append_varint(bytes_, step - history.step[c]);
      history.step[c] = samples_held_ == 0 ? 0 : step;  // the first step is from zero, and foretells nothing
    }
    history.value = value;
  }
  ++samples_held_;
}

std::string MotionPacker::take_chunk() {
  std::ranges::fill(histories_, History{});
  samples_held_ = 0;
  return std::exchange(bytes_, {});
}

}  // namespace kiln
