// Where a file's own animation has its nodes at the samples of a shot.
#pragma once

#include "io/export/gltf/overrides/source_choice.h"
#include "io/export/loop/loop_span.h"

namespace kiln {

// One for every sample, or else one for all.
using Transforms = std::vector<Affine>;

// Sample by sample.
Transforms operator*(const Transforms& parents, const Transforms& children);
Transforms inverses_of(Transforms transforms);

class SourceMotion {
 public:
  SourceMotion(const ChosenSource& source, const LoopSpan& span);

  std::size_t samples() const { return sample_count(span_.timing); }
  bool is_animated(std::uint32_t node) const { return moves_[node] != nullptr; }
  bool is_in_any_clip(std::uint32_t node) const { return in_any_clip_[node]; }

  Transforms local(std::uint32_t node) const;
  Transforms world(std::uint32_t node) const;
  std::vector<std::vector<double>> weights(std::uint32_t node) const;  // by sample; none if they are not animated

 private:
  const MeshFile& model_;
  LoopSpan span_;
  double start_;                                          // of the clip, on the physics clock
  std::vector<const MeshFile::Channel*> moves_, morphs_;  // by node
  std::vector<bool> in_any_clip_;
};

}  // namespace kiln
