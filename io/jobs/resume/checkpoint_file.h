// A checkpoint file: a saved run, and what it is a run of. docs/reference/cache-format.md gives the layout.
#pragma once

#include "core/frame/fingerprint.h"
#include "core/run/saved_run.h"
#include "io/cache/chunks.h"
#include "io/scene/timeline.h"

namespace kiln {

inline constexpr ChunkedFormat kCheckpointFormat{"\x89KCHK\r\n\x1a", 1, "checkpoint",
                                                 "bake without --resume to start again"};

// A digest of the code in core/, which the build writes. A saved run holds the engine's private structs, whose layout
// and meaning can change while results and the solver's version stay the same. So only the same code may read it.
std::string_view engine_digest();

struct Checkpoint {
  Fingerprint fingerprint;
  std::int64_t first_frame = 0;  // of those that the bake writes
  std::int64_t samples = 0;      // written so far
  double simulated_seconds = 0;
  bool finished = false;
  std::string run;                      // from Pause::save
  std::string engine{engine_digest()};  // of the program that saved the run
  SceneTimeline timeline;               // of its whole scene
};

void write_checkpoint(AtomicFile& file, const Checkpoint& checkpoint);
// The same with a run that is handed over in parts, in place of the checkpoint's own.
void write_checkpoint(AtomicFile& file, const Checkpoint& checkpoint, const std::function<void(const ByteSink&)>& run);

// Throws InputError if the file is damaged or of another kind. Without `with_run`, only its start is read.
Checkpoint read_checkpoint(const std::filesystem::path& path, bool with_run = true);

// Without its run. Nothing if the file is missing, damaged or of another kind.
std::optional<Checkpoint> head_of_checkpoint(const std::filesystem::path& path);

}  // namespace kiln
