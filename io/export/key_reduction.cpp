#include "io/export/key_reduction.h"

#include <numeric>

namespace kiln {
namespace {

// How far apart two rotations can put a point at distance 1: 2 sin(angle / 2).
double chord(const Quat& a, const Quat& b) { return 2 * length((b * conjugate(a)).vector()); }

Quat blend(const Quat& a, const Quat& b, double t) {
  return normalized(make_quat(a.vector() * (1 - t) + b.vector() * t, a.w * (1 - t) + b.w * t));
}

// Whether the span's two ends can stand for all of it.
bool ends_suffice(std::span<const BodySample> span, double radius, double error) {
  const Pose &first = span.front().pose, &last = span.back().pose;
  if (dot(first.rotation, last.rotation) <= 0) return false;  // readers differ on which way round they go
  const Vec3 turn = to_rotation_vector(last.rotation * conjugate(first.rotation));
  for (std::size_t i = 1; i + 1 < span.size(); ++i) {
    const Pose& pose = span[i].pose;
    if (pose == first && pose == last) continue;
    const double t = static_cast<double>(i) / static_cast<double>(span.size() - 1);
    const double shift = length(first.position + (last.position - first.position) * t - pose.position);
    // The formats ask for the arc, but Blender blends the four numbers: both must be near.
    const double twist = std::max(chord(from_rotation_vector(turn * t) * first.rotation, pose.rotation),
                                  chord(blend(first.rotation, last.rotation, t), pose.rotation));
    if (shift + twist * radius > error) return false;
  }
  return true;
}

// How many samples on the next key can be, found by doubling and then halving.
std::size_t longest_stride(std::span<const BodySample> samples, double radius, double error) {
  std::size_t good = 1, bad = samples.size();
  while (good + 1 < bad) {
    const std::size_t tried = bad == samples.size() ? std::min(2 * good, bad - 1) : (good + bad) / 2;
    (ends_suffice(samples.first(tried + 1), radius, error) ? good : bad) = tried;
  }
  return good;
}

bool same_state(const BodySample& a, const BodySample& b) { return a.asleep == b.asleep && a.present == b.present; }

}  // namespace

std::vector<std::size_t> choose_keys(std::span<const BodySample> samples, double radius, std::optional<double> error) {
  std::vector<std::size_t> keys;
  if (!error) {
    keys.resize(samples.size());
    std::iota(keys.begin(), keys.end(), 0);
    return keys;
  }
  for (std::size_t begin = 0, end = 0; begin < samples.size(); begin = end) {
    while (end < samples.size() && same_state(samples[begin], samples[end])) ++end;
    keys.push_back(begin);
    while (keys.back() + 1 < end) {
      keys.push_back(keys.back() + longest_stride(samples.subspan(keys.back(), end - keys.back()), radius, *error));
    }
  }
  return keys;
}

}  // namespace kiln
