#include "io/export/preview/point_packer.h"

#include <algorithm>
#include <utility>

#include "io/cache/particle_links.h"
#include "io/export/preview/varint.h"
#include "io/platform/bytes.h"

namespace kiln {
namespace {

template <class ValueOf>
std::vector<std::int64_t> in_quanta(std::size_t count, double quantum, const ValueOf& value_of) {
  constexpr double kLargest = 0x1p47;  // a surprise then stays exact in JavaScript
  std::vector<std::int64_t> counts(count);
  for (std::size_t i = 0; i < count; ++i)
    counts[i] = std::llround(std::clamp(value_of(i) / quantum, -kLargest, kLargest));
  return counts;
}

}  // namespace

void PointPacker::put(std::int64_t value) {
  if (value == 0) {
    ++zeros_;
    return;
  }
  end_zeros();
  append_varint(bytes_, value);
}

void PointPacker::end_zeros() {
  if (zeros_ == 0) return;
  append_varint(bytes_, 0);
  append_varint(bytes_, std::exchange(zeros_, 0) - 1);
}

void PointPacker::put_links(const std::vector<std::size_t>& links) {
  std::size_t next = 0;
  std::int64_t last = 0;
  for (const std::size_t link : links) {
    const std::int64_t dropped = link == kNewParticle ? -1 : static_cast<std::int64_t>(link - next);
    if (link != kNewParticle) next = link + 1;
    put(dropped - std::exchange(last, dropped));
  }
}

void PointPacker::put_channel(std::vector<std::int64_t> values, const std::vector<std::size_t>& links,
                              History& history) {
  std::vector<std::int64_t> steps(values.size());
  std::int64_t last_miss = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (links[i] >= history.values.size()) {
      put(values[i] - (i == 0 ? 0 : values[i - 1]));
      continue;
    }
    steps[i] = values[i] - history.values[links[i]];
    const std::int64_t miss = steps[i] - history.steps[links[i]];
    put(miss - std::exchange(last_miss, miss));
  }
  history = {std::move(values), std::move(steps)};
}

void PointPacker::add(const ShownPoints& points) {
  const std::size_t count = points.positions.size();
  std::vector<std::size_t> links = link_particles(points.ids, ids_);
  links.resize(count, kNewParticle);
  if (samples_held_++ == 0 || ids_.empty()) quantum_ = std::clamp(points.quantum, 1e-10, 1e30);
  ids_ = points.ids;

  const Vec3& force = points.pin_force;
  bytes_ += bytes_of(std::array<double, 6>{quantum_, static_cast<double>(points.whole_count), points.asleep ? 1.0 : 0.0,
                                           force.x, force.y, force.z});
  put(std::ssize(links));
  put(points.widths.empty() ? 3 : points.shapes.empty() ? 6 : 11);
  put(std::ssize(points.triangles));
  put_links(links);
  std::size_t channel = 0;
  const auto put_values = [&](double quantum, const auto& value_of) {
    put_channel(in_quanta(count, quantum, value_of), links, channels_[channel++]);
  };
  for (int axis = 0; axis < 3; ++axis) put_values(quantum_, [&](std::size_t i) { return points.positions[i][axis]; });
  if (!points.widths.empty()) {
    put_values(quantum_, [&](std::size_t i) { return points.widths[i]; });
    put_values(kTemperatureQuantum, [&](std::size_t i) { return points.temperatures[i]; });
    put_values(kAgeQuantum, [&](std::size_t i) { return points.ages[i]; });
  }
  if (!points.shapes.empty()) {
    put_values(1, [&](std::size_t i) { return points.shapes[i]; });
    for (const auto part : {&Quat::x, &Quat::y, &Quat::z, &Quat::w}) {
      put_values(kRotationQuantum, [&](std::size_t i) { return points.rotations[i].*part; });
    }
  }
  std::int64_t last = 0;
  for (const Triangle& triangle : points.triangles) {
    for (const std::int64_t corner : triangle) put(corner - std::exchange(last, corner));
  }
  end_zeros();
}

std::string PointPacker::take_chunk() {
  channels_ = {};
  samples_held_ = 0;
  return std::exchange(bytes_, {});
}

}  // namespace kiln
