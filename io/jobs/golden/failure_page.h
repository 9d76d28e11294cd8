#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace kiln {

// Writes NAME.html beside the kept cache NAME.kiln of a test that failed: a preview of that bake with the findings,
// which also shows the golden, if that is a cache. Returns a line that tells of the page.
std::string write_failure_page(const std::filesystem::path& kept, const std::filesystem::path& golden,
                               std::span<const std::string> findings);

}  // namespace kiln
