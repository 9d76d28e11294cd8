// Fits a stored state to a scene that has been edited since.
#pragma once

#include <map>
#include <vector>

#include "core/scene/scene.h"
#include "core/scene/stored_state.h"

namespace kiln {

// What may have changed since a state was stored. Lists are by rising id.
struct Edits {
  std::vector<BodyId> bodies;    // of any type: their shape, mass, material or pose
  std::map<BodyId, Vec3> moves;  // of the pivots of scenery, as far as the state knows
  bool surroundings = false;     // gravity, forces, springs, joints or pairs of materials

  std::vector<BodyId> retied;   // jointed bodies on which something else may act
  std::vector<BodyId> trusted;  // those that the state holds asleep with no claim that they are at rest
  double rest_offset = 0;       // that the state was settled with
};

// Moves what lay on a support up onto it again, if an edit has raised its surface or let the body grow into it. All
// that lies on such a body, or is tied to it, goes along and wakes. `held` is a held scene; `locked` bodies stay.
void lift_onto_supports(const SceneDescription& held, const Edits& edits, const std::vector<BodyId>& locked,
                        StoredState& state);

// Makes the state one that a shot can start from. It lifts bodies onto their supports, and wakes those whose stored
// contacts no longer hold them still. Every other body keeps its very numbers. Returns the bodies that it woke, rising.
std::vector<BodyId> wake_what_edits_disturb(const SceneDescription& scene, const Edits& edits, StoredState& state);

}  // namespace kiln
