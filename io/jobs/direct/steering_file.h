// The answer of a search, kept so that later bakes need none. See docs/reference/direction.md.
#pragma once

#include "io/jobs/inputs.h"

namespace kiln {

std::string steering_text(const Steering& steering, const Inputs& inputs);

// Nothing if it was found for other bodies, targets or settings. Throws InputError if it is not such a file.
std::optional<Steering> read_steering(const std::filesystem::path& file, const Inputs& inputs);

}  // namespace kiln
