// The one animation of a glTF file.
#pragma once

#include <map>

#include "io/export/body_animation.h"
#include "io/export/gltf/glb_file.h"
#include "io/export/y_up_metres.h"

namespace kiln {

class GltfClip {
 public:
  GltfClip(GlbFile& glb, const Shot& shot, const ExportOptions& options);

  // `positions` stand in for those of the animation's keys.
  void animate_pose(std::uint32_t node, const BodyAnimation& animation, const std::vector<Vec3>& positions);

  // glTF has no visibility, so what is absent is scaled to nothing. This steps to `whole` times each sample's share,
  // unless they are all 1.
  void animate_scale(std::uint32_t node, const std::vector<double>& shares, const Vec3& whole = splat(1));

  // Shows each morph target in turn, at these times.
  void animate_targets(std::uint32_t node, std::uint32_t times, std::size_t targets);

  // These return accessors.
  std::uint32_t all_times();
  std::uint32_t times_of(const std::vector<std::size_t>& keys);

  float seconds_at(double sample) const;  // which may be between two

  void add_channel(std::uint32_t node, const char* path, const char* interpolation, std::uint32_t times,
                   std::uint32_t values);
  void add_to(JsonLine& document) const;

 private:
  GlbFile& glb_;
  ToYUpMetres convert_;
  Warn warn_;
  double sample_rate_;
  std::vector<float> seconds_;
  JsonList samplers_, channels_;
  std::optional<std::uint32_t> all_times_;
  std::map<std::size_t, std::uint32_t> weights_;  // by the number of targets
};

}  // namespace kiln
