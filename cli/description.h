#pragma once

#include <string>

#include "io/json/json_text.h"

namespace kiln::cli {

// What `kiln info` has to say of a file, for people and for programs.
struct FileDescription {
  explicit FileDescription(std::string_view kind) { json.number("kiln_info", 1).text("kind", kind); }

  std::string text;
  JsonLine json;
};

}  // namespace kiln::cli
