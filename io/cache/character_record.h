// The channels of a shot's record that hold its characters' skeletons and skins.
#pragma once

#include "core/frame/shot.h"
#include "io/cache/record.h"

namespace kiln {

// A shot that has no character gets none of these channels.
void put_characters(Record& record, const Shot& shot);

// Into a shot that is otherwise whole and sound. Throws CacheDamage unless exporters can follow what it takes.
void take_characters(Record& record, Shot& shot);

}  // namespace kiln
