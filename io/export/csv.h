#pragma once

#include "io/export/formats.h"

namespace kiln {

// A row for each dynamic or kinematic body in each frame in which it is present.
std::unique_ptr<FrameSink> make_csv_sink(AtomicFile& file, const ExportOptions& options);

// A field of text, quoted if RFC 4180 asks for it.
std::string csv_field(std::string_view text);

// Appends each number with a comma before it.
void append_csv_numbers(std::string& row, std::initializer_list<double> numbers);

}  // namespace kiln
