// A few lines of generators, includes and named shapes can ask for more than any machine holds. So all that a scene
// would make is counted from its text first, before any of it is made.
#pragma once

#include "io/scene/scene_files.h"

namespace kiln {

// Throws InputError at the entry that takes the scene past a limit. Other faults are left to the readers.
void check_counts(const SceneFiles& files);

// The cells that an entry's "fracture" asks for, or 1.
double pieces_asked_by(const JsonValue& entry);

void check_body_count(double count, const JsonValue& place);

}  // namespace kiln
