// What ties the bodies of a ragdoll or of a file with physics together. It waits until the scene's bodies are sorted.
#pragma once

#include "core/scene/characters.h"
#include "core/scene/scene.h"

namespace kiln {

// Each BodyId in it is an index into `bodies`.
struct BodyTies {
  std::vector<std::string> bodies;  // their names
  std::vector<JointDescription> joints;
  std::vector<std::array<BodyId, 2>> passing_pairs;
  std::vector<Character> characters;
};

// Its joints come after the scene's own.
void add_ties(std::vector<BodyTies> all, SceneDescription& scene);

}  // namespace kiln
