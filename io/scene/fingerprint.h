// Fingerprints are taken from a scene as it was loaded. So they do not depend on paths, encodings, layout, comments or
// the order of named bodies, and they do cover every mesh and included file.
#pragma once

#include <string_view>

#include "core/frame/fingerprint.h"
#include "core/scene/scene.h"
#include "core/scene/stored_state.h"
#include "io/platform/solver_version.h"

namespace kiln {

// The duration and the range of frames are left out, so that a longer bake is known as the same one. To tell whether
// two bakes also have the same frames, compare written_frames of their timings.
Fingerprint fingerprint_of(const SceneDescription& scene, const StoredState& start);

// Which parts differ, as in "the inputs and the solver's version changed". Empty if none does.
std::string changes_text(const Fingerprint& before, const Fingerprint& after);

// By body: of all that bears on how it rests, but for its pose. Other bodies make no difference to it.
std::vector<std::string> body_digests(const SceneDescription& scene);

// Of what else bears on how bodies rest: gravity, forces, joints, pairs of materials and the solver's settings.
std::string surroundings_digest(const SceneDescription& scene);

// By body: of its joints and springs, gravity and the forces on it at time 0. Empty for a body without joints.
std::vector<std::string> tie_digests(const SceneDescription& scene);

}  // namespace kiln
