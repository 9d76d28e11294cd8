// The particles of a loop's tail are not those of its head, so they are not mixed. The tail stops giving birth and the
// head takes over, which for a steady stream leaves no seam. Those that outlast the overlap shrink away, or grow in.
#pragma once

#include <set>

#include "core/frame/points.h"
#include "io/export/loop/loop_span.h"

namespace kiln {

class ParticleHandover {
 public:
  void survey(const LoopSpan& span, std::int64_t sample, const std::vector<std::uint64_t>& ids);  // of the whole shot

  ParticleSample between(const ParticleSample& tail, const ParticleSample& head, double share, double share_rate) const;

 private:
  std::vector<std::uint64_t> head_start_, tail_start_, tail_end_;  // those alive then
  std::vector<std::uint64_t> unborn_{0};  // the lowest id that is yet to come, before each sample of the head
  std::set<std::uint64_t> doubled_;       // those that the tail still has as the head gives birth to them
};

}  // namespace kiln
