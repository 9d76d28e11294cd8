#pragma once

#include <cstdio>
#include <string>

namespace kiln::usd {

// Fills an empty file with the crate that the records in `input` describe.
void write_layer(std::FILE* input, const std::string& file);

}  // namespace kiln::usd
