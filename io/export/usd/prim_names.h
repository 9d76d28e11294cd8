// Names and paths of prims, which allow only ASCII letters, digits and the underscore.
#pragma once

#include <string>
#include <vector>

#include "core/frame/shot.h"

namespace kiln {

// A distinct prim name for each name. One that is valid already stays as it is.
std::vector<std::string> prim_names(const std::vector<std::string>& names);

template <class Named>
std::vector<std::string> prim_names_of(const std::vector<Named>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Named& item : items) names.push_back(item.name);
  return prim_names(names);
}

struct PrimOverride {
  std::vector<std::string> path;  // the prim's name, after those of its ancestors
  BodyId body = kNone;            // or, counting on from the last body, one of object_names
};

// The prims that `rules` (ExportOptions::usd_prims) give to bodies, sorted by path. Throws InputError if a rule is
// malformed or names no body, or if two bodies would share a prim.
std::vector<PrimOverride> resolve_overrides(const Shot& shot, const std::vector<std::string>& rules);

}  // namespace kiln
