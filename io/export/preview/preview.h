#pragma once

#include "io/export/formats.h"

namespace kiln {

// One web page that holds the bake and a player for it.
std::unique_ptr<FrameSink> make_preview_sink(AtomicFile& file, const ExportOptions& options);

// The elements of a preview that hold its bake, without the player.
std::string_view preview_data(std::string_view page);

// With no "<" in it, no name can end the script element or open a comment.
std::string safe_in_script(std::string_view json);

}  // namespace kiln
