#pragma once

#include "core/deformable/pins.h"

namespace kiln {

// The scene must have deformables, and must outlive the guide.
PinGuide guide_for(const SceneDescription& scene);

}  // namespace kiln
