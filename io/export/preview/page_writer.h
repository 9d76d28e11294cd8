// A page is its markup and style, three.js, the elements that hold its data, and its own script.
#pragma once

#include "io/export/preview/page_sources.h"
#include "io/json/json_text.h"
#include "io/platform/atomic_file.h"

namespace kiln {

void write_page_start(AtomicFile& file, const PageSource& source);
void write_page_end(AtomicFile& file, const PageSource& source);

// These go between the two. The script finds each by its class, and those of one class by their order.
void write_page_bytes(AtomicFile& file, std::string_view class_name, std::string_view bytes);
void write_page_json(AtomicFile& file, std::string_view class_name, const JsonLine& json);

// The elements of a page that hold its data.
std::string_view preview_data(std::string_view page);

}  // namespace kiln
