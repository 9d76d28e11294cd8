// Works out the local transform that puts each node of a file where the shot has its body.
#pragma once

#include "io/export/gltf/overrides/node_writer.h"
#include "io/export/gltf/overrides/source_choice.h"
#include "io/export/track_spool.h"

namespace kiln {

// `tracks` has one for each of the source's links. Throws InputError for motion that glTF cannot hold.
void pose_nodes(const Shot& shot, const ChosenSource& source, TrackSpool& tracks, const ExportOptions& options,
                NodeWriter& writer, Omissions& notes);

}  // namespace kiln
