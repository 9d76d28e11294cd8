// An import that takes its bodies, colliders and joints from the file's own physics.
#pragma once

#include "core/build/bodies/body_traits.h"
#include "core/build/bodies/import.h"
#include "core/build/stages.h"

namespace kiln {

struct PhysicsImport {
  struct Body {
    BodyDescription description;  // in the frame of the scene file that has the import
    BodyTraits traits;
    const ImportedNode* node = nullptr;  // whose settings it takes
    std::optional<PlacedNode> placed;    // of the body that stands for that node
  };

  std::vector<Body> bodies;
  BodyTies ties;
};

// `prefix` goes before every name, and `frame` takes the entry's frame to the world.
PhysicsImport import_physics(Import& import, const spec::Import& entry, const std::string& prefix, const Pose& frame,
                             SceneTables& tables, BuildContext& context);

}  // namespace kiln
