// The air of a frame, which needs no frame before it.
#pragma once

#include "core/frame/shot.h"
#include "io/cache/record.h"

namespace kiln {

// The record borrows the cells, so if there are any it can only be streamed, and only while `air` lives.
void put_air(Record& record, const AirSample& air);

// Throws CacheDamage.
AirSample take_air(Record& record, const Shot& shot);

}  // namespace kiln
