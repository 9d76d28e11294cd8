// What the JSON frames say of deformables, particles and liquids. These add nothing for a shot that has none.
#pragma once

#include "core/frame/shot.h"
#include "io/json/json_text.h"

namespace kiln {

void describe_objects(JsonLine& into, const Shot& shot);
void describe_points(JsonLine& into, const Shot& shot, const Frame& frame);

}  // namespace kiln
