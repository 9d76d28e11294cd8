#pragma once

#include "core/build/meshes/mesh_use.h"
#include "core/scene/brittle.h"
#include "core/scene/outcomes.h"
#include "core/scene/scene.h"
#include "core/scene/settle_settings.h"
#include "core/scene/targets.h"

namespace kiln {

// The builder reads no caches, so whoever runs the scene must see to this.
struct WantedReplay {
  std::string cache, place;                   // a path that can be opened, and where the scene names it
  std::optional<std::vector<BodyId>> bodies;  // by rising id; if unset, all that the cache has
  double until = kInfinity;
};

// A scene that is ready to simulate, and what else came of building it.
struct BuiltScene {
  SceneDescription scene;
  std::vector<std::string> warnings;  // each names its place
  std::vector<MeshUse> meshes;
  std::vector<WantedOutcome> outcomes;
  SettleSettings settle;
  std::vector<Target> targets;
  std::vector<WantedReplay> replays;
  std::vector<BrittleBody> brittle;  // whoever runs the scene must see to these too
  std::vector<std::string> groups;   // of collision, by bit
};

}  // namespace kiln
