#include "io/jobs/resume/checkpoint_store.h"

namespace kiln {

std::filesystem::path frames_path_of(const std::filesystem::path& checkpoint) {
  return checkpoint.string() + "-frames";
}

void remove_checkpoint(const std::filesystem::path& checkpoint) {
  std::error_code ignored;
  std::filesystem::remove(checkpoint, ignored);
  std::filesystem::remove(frames_path_of(checkpoint), ignored);
  for (std::size_t slot = 0; slot < kEarlierCheckpoints; ++slot)
    std::filesystem::remove(earlier_path_of(checkpoint, slot), ignored);
}

CheckpointWriter::CheckpointWriter(std::filesystem::path path, bool continues, std::function<SceneTimeline()> timeline)
    : path_(std::move(path)),
      continues_(continues),
      timeline_(std::move(timeline)),
      frames_file_(frames_path_of(path_)) {}

void CheckpointWriter::begin(const Shot& shot) {
  head_ = {shot.fingerprint, written_frames(shot.timing).first};
  frames_.begin(shot);
}

void CheckpointWriter::save(const Pause& pause) {
  if (head_.timeline.empty()) head_.timeline = timeline_();
  head_.samples = pause.samples;
  head_.simulated_seconds = pause.simulated_seconds;
  head_.finished = pause.is_last;
  AtomicFile file(path_, AbandonedParts::kLeave);
  write_checkpoint(file, head_, pause.save_in_parts);
  file.sync();
  frames_.flush();
  frames_file_.sync();
  if (!continues_) remove_checkpoint(path_);  // or another bake's run would stand beside these frames for a moment
  continues_ = true;
  frames_file_.publish();
  file.commit();
}

}  // namespace kiln
