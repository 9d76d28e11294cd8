// A frame's record holds only the bodies that differ from the frame before, so static and sleeping ones cost nothing.
#pragma once

#include "core/frame/frame.h"
#include "core/frame/shot.h"
#include "io/cache/record.h"

namespace kiln {

// In both, `bodies` holds the samples of the frame before, and is brought up to this one. Before a key frame it holds
// default samples.
Record frame_record(const Frame& frame, std::vector<BodySample>& bodies);

// The frame, but for its bodies and its points. Throws CacheDamage.
Frame frame_from(Record record, std::vector<BodySample>& bodies, const Shot& shot);

}  // namespace kiln
