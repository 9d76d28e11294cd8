#pragma once

#include "io/kiln_usd/reading.h"

namespace kiln::usd {

struct OpenStage {
  pxr::UsdStageRefPtr stage;
  std::vector<std::string> variants;    // that were chosen, each with its prim's whole path
  pxr::SdfPathVector unread_materials;  // the prims that refer to MaterialX files, if this OpenUSD cannot read them
};

// With all payloads, and with variants such as "/Set/chair{style=tall}". Throws BadInput unless all of it composes.
OpenStage open_stage(const std::string& file, std::span<const std::string> variants);

// Those of the layers that have been read, sorted. A package stands for what is inside it.
std::set<std::string> files_of(const pxr::UsdStageRefPtr& stage);

}  // namespace kiln::usd
