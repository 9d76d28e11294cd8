// Names for the bodies of an import that stay when other nodes are deleted.
#pragma once

#include "core/build/bodies/prefabs.h"

namespace kiln {

struct NodeNames {
  std::string own;       // the body's
  std::string tagged;    // "Book@5d1c07e2", after where the node and its mesh are
  std::string numbered;  // "Book_2", after its place among the nodes of that name
  bool repeats = false;
};

// With one slash between a prefix and a path.
std::string prefixed(const std::string& prefix, std::string_view name);

// One for each prefab.
std::vector<NodeNames> names_of(const MeshFile& file, std::span<const Prefab> prefabs, spec::RepeatedNames repeated,
                                BuildContext& context);

}  // namespace kiln
