// What gets a user started, and tells how this copy of kiln was built.
#pragma once

#include "cli/commands.h"

namespace kiln::cli {

// `place` is a scene's name if it ends in .json, and otherwise a folder.
ExitStatus run_init(const std::string& place);
ExitStatus run_about();

// Obeys KILN_SIMD. Throws InputError if this CPU has no such target.
void choose_simd_from_environment();

}  // namespace kiln::cli
