// Gathers a bake into the keys of each body, for the formats that are laid out body by body.
#pragma once

#include "io/export/appearance.h"
#include "io/export/body_selection.h"
#include "io/export/track_spool.h"

namespace kiln {

struct BodyAnimation {
  Vec3 centre;                    // animation_centre
  Track samples;                  // whose poses are moved from the pivot to that centre
  std::vector<std::size_t> keys;  // the samples to write; only the first if the body is static

  bool always_present() const;

  // The first sample, and each at which `flag` changes.
  std::vector<std::size_t> changes_of(bool BodySample::*flag) const;
};

class AnimationRecorder {
 public:
  AnimationRecorder(const AtomicFile& output, const Shot& shot, std::vector<BodyId> bodies,
                    std::optional<double> key_error);

  void add(const Frame& frame);

  const ShotExtent& extent() const { return extent_; }
  const std::vector<BodyId>& bodies() const { return bodies_; }
  BodyAnimation animation(std::size_t index);  // into bodies()

 private:
  const Shot& shot_;
  std::vector<BodyId> bodies_;
  std::optional<double> key_error_;
  ShotExtent extent_;
  TrackSpool spool_;
};

}  // namespace kiln
