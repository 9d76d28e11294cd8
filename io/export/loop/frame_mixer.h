// Makes the frames of a loop from those of its shot.
#pragma once

#include <set>

#include "io/export/appearance.h"
#include "io/export/loop/loop_seam.h"
#include "io/export/loop/loop_span.h"
#include "io/export/loop/mixing.h"
#include "io/export/loop/particle_handover.h"

namespace kiln {

class FrameMixer {
 public:
  FrameMixer(const Shot& shot, const LoopSpan& span);

  // It must first see every frame of the shot.
  void survey(std::int64_t sample, const Frame& frame);

  // Then it gives each of the loop's, in order. There is a `tail` until the overlap ends.
  Frame mix(std::int64_t sample, Frame head, std::optional<Frame> tail);

  const LoopSeam& seam() const { return seam_; }
  std::vector<std::string> warnings() const;  // of what could not be blended

 private:
  void mix_body(BodyId id, const BodySample& tail, BodySample& head);
  void mix_deformable(std::size_t index, const DeformableSample& tail, DeformableSample& head);
  void mix_records(const Frame& tail, Frame& head) const;
  void add_all_tears(Frame& frame) const;
  void note_gap(const std::string& name, double distance);
  bool mixed_presence(const std::string& name, bool in_tail, bool in_head);

  const Shot& shot_;
  LoopSpan span_;
  ShotExtent extent_;
  std::vector<ParticleHandover> handovers_;
  std::vector<std::vector<Split>> splits_;  // by deformable, at the shot's end
  std::vector<RotationMixer> rotations_;    // by body
  std::vector<Quat> latest_;                // by body
  std::set<std::string> popping_, healing_;
  LoopSeam seam_;

  // Of the sample that is being mixed.
  double frame_ = 0, share_ = 0, share_rate_ = 0;
};

}  // namespace kiln
