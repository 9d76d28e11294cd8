#include "io/export/gltf/gltf_clip.h"

#include "io/export/binary.h"
#include "io/export/gltf/gltf.h"

namespace kiln {

GltfClip::GltfClip(GlbFile& glb, const Shot& shot, const ExportOptions& options)
    : glb_(glb),
      convert_(shot),
      warn_(options.warn),
      sample_rate_(shot.timing.fps.per_second() * static_cast<double>(shot.timing.samples_per_frame)),
      seconds_(sample_seconds(shot.timing, options.gltf_origin)) {}

void GltfClip::animate_pose(std::uint32_t node, const BodyAnimation& animation, const std::vector<Vec3>& positions) {
  std::vector<float> rotations;
  for (const std::size_t key : animation.keys) {
    const auto [x, y, z, w] = convert_.rotation(animation.samples[key].pose.rotation);
    for (const double part : {x, y, z, w}) rotations.push_back(static_cast<float>(part));
  }
  const std::uint32_t times = times_of(animation.keys);
  add_channel(node, "translation", "LINEAR", times, glb_.add_key_values(as_floats(positions), 3));
  add_channel(node, "rotation", "LINEAR", times, glb_.add_key_values(rotations, 4));
}

void GltfClip::animate_scale(std::uint32_t node, const std::vector<double>& shares, const Vec3& whole) {
  if (std::ranges::count(shares, 1.0) == std::ssize(shares)) return;
  std::vector<float> times;
  std::vector<Vec3> scales;
  for (std::size_t sample = 0; sample < shares.size(); ++sample) {
    if (sample > 0 && shares[sample] == shares[sample - 1]) continue;
    // Half a sample early, so that a reader whose clock rounds down still sees the change on its frame.
    times.push_back(sample == 0 ? seconds_[0] : (seconds_[sample - 1] + seconds_[sample]) / 2);
    scales.push_back(shares[sample] == 0 ? Vec3{} : whole * shares[sample]);
  }
  const std::uint32_t input = glb_.add_key_times(times);
  add_channel(node, "scale", "STEP", input, glb_.add_key_values(as_floats(scales), 3));
}

void GltfClip::animate_targets(std::uint32_t node, std::uint32_t times, std::size_t targets) {
  const auto [entry, is_new] = weights_.try_emplace(targets);
  if (is_new) entry->second = glb_.add_weights_in_turn(targets);
  if (is_new && targets > GlbFile::kMostDenseTargets) {
    warn_(glb_.path().string() + " has a mesh with " + std::to_string(targets) + " morph targets, and Godot 3 cannot " +
          "import over " + std::to_string(GlbFile::kMostDenseTargets) +
          "; for that, use --reduce-keys, --frames or .exr");
  }
  add_channel(node, "weights", "LINEAR", times, entry->second);
}

std::uint32_t GltfClip::all_times() {
  if (!all_times_) all_times_ = glb_.add_key_times(seconds_);
  return *all_times_;
}

std::uint32_t GltfClip::times_of(const std::vector<std::size_t>& keys) {
  if (keys.size() == seconds_.size()) return all_times();
  std::vector<float> times;
  times.reserve(keys.size());
  for (const std::size_t key : keys) times.push_back(seconds_[key]);
  return glb_.add_key_times(times);
}

float GltfClip::seconds_at(double sample) const { return static_cast<float>(seconds_.front() + sample / sample_rate_); }

void GltfClip::add_channel(std::uint32_t node, const char* path, const char* interpolation, std::uint32_t times,
                           std::uint32_t values) {
  const std::uint32_t sampler =
      samplers_.add(JsonLine().number("input", times).number("output", values).text("interpolation", interpolation));
  channels_.add(
      JsonLine().number("sampler", sampler).object("target", JsonLine().number("node", node).text("path", path)));
}

void GltfClip::add_to(JsonLine& document) const {
  if (channels_.empty()) return;
  document.list("animations",
                JsonList(JsonLine().text("name", "bake").list("channels", channels_).list("samplers", samplers_)));
}

}  // namespace kiln
