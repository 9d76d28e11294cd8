// The file of all that a program did to a world, from which a bake plays the same motion again.
// docs/reference/data-files.md gives its keys.
#pragma once

#include "core/run/live/edit.h"
#include "io/jobs/live/added_body.h"

namespace kiln {

// A digest of all in the inputs that bears on the motion. It leaves out when frames are taken.
std::string physics_identity(const Inputs& inputs);

// The log is in the order of `scene`, which is that of `inputs` with the added bodies.
void write_input_log(const std::filesystem::path& file, const EditLog& log, std::span<const AddedBody> added,
                     const SceneDescription& scene, const Inputs& inputs);

// Gives the inputs the log's bodies and edits, and perhaps its length. Throws InputError.
void add_input_log(const std::filesystem::path& file, bool sets_duration, Inputs& inputs);

}  // namespace kiln
