#pragma once

#include "core/build/materials.h"

namespace kiln {

// Checks that the body can be brittle at its spacing. A preset gives it a mass, if nothing else does.
BrittleBody make_brittle(const spec::BodySettings& given, BodyDescription& body, MaterialTable& materials,
                         BuildContext& context);

}  // namespace kiln
