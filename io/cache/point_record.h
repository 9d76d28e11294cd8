// The channels of a frame's deformables, particles and liquids. Like those of bodies, they hold what has changed since
// the frame before.
#pragma once

#include "core/frame/shot.h"
#include "io/cache/record.h"

namespace kiln {

// The samples of the frame before, which both functions bring up to this one. Before a key frame it is empty.
struct PointHistory {
  std::vector<DeformableSample> deformables;
  std::vector<ParticleSample> particles;
};

void put_points(Record& record, const Frame& frame, PointHistory& history);

// Throws CacheDamage unless the samples are ones that exporters can follow without checks of their own.
void take_points(Record& record, const Shot& shot, PointHistory& history);

}  // namespace kiln
