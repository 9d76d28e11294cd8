#include "io/jobs/resume/checkpointing.h"

#include "core/run/saved_run.h"
#include "core/text/text.h"
#include "io/jobs/outputs.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

constexpr const char* kStoppedInsideStep =
    "\nerror: stopped inside a long step, which could not be saved; --resume continues from the last checkpoint, if "
    "there is one\n";

bool is_there(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

// Beside the first output that is a file, unless another already has one.
std::filesystem::path usual_checkpoint_path(const OutputFiles& files) {
  std::filesystem::path first;
  for (const AtomicFile& file : files.files()) {
    if (file.is_direct()) continue;
    const std::filesystem::path path = file.path().string() + ".checkpoint";
    if (is_there(path)) return path;
    if (first.empty()) first = path;
  }
  return first;
}

}  // namespace

Checkpointing::Checkpointing(const BakeOptions& options, OutputFiles& files, Listener& listener)
    : options_(options.checkpoint),
      may_start_over_(options.if_stale),
      listener_(listener),
      path_(options_.file.value_or(usual_checkpoint_path(files))) {
  for (const AtomicFile& file : files.files()) {
    if (options.outputs.loops()) break;  // its caches do not hold the frames that were baked
    if (!file.is_direct() && lower_extension(file.path()) == ".kiln") caches_.push_back(file.path());
  }
  if (path_.empty() && !options_.file) return;
  files.check_unclaimed(path_);
  files.check_unclaimed(frames_path_of(path_));
  for (std::size_t slot = 0; slot < kEarlierCheckpoints; ++slot) files.check_unclaimed(earlier_path_of(path_, slot));
  if (!options_.file) return;
  remove_abandoned_parts(frames_path_of(path_));
  const AtomicFile can_be_written(path_);
  if (can_be_written.is_direct() || (is_there(path_) && !has_signature(path_, kCheckpointFormat))) {
    throw InputError("--checkpoint " + path_.string() + ": this file is not a checkpoint; choose another name");
  }
}

std::optional<Resumption> Checkpointing::load(const SceneDescription& scene, const RunOptions& options) const {
  if (!is_there(path_)) {
    listener_.info("there is no checkpoint" + (path_.empty() ? "" : " at " + path_.string()) +
                   ", so the bake starts from the beginning");
    return std::nullopt;
  }
  Resumption found = find_resumption(path_, caches_, scene, options);
  if (!found.refusal.empty()) {
    const std::string refusal = "cannot resume from " + path_.string() + ": " + found.refusal;
    if (!may_start_over_) throw InputError(refusal + "; " + std::string(kCheckpointFormat.remedy));
    listener_.info(refusal + "; the bake starts from the beginning");
    return std::nullopt;
  }
  listener_.info(found.account);
  return found;
}

void Checkpointing::note_earlier_checkpoint() const {
  const std::optional<Checkpoint> earlier = head_of_checkpoint(path_);
  if (!earlier || earlier->finished) return;
  listener_.warning(path_.string() +
                    " holds an unfinished bake, which this one's first checkpoint will replace; --resume " +
                    "continues it");
}

Report Checkpointing::bake(const SceneDescription& scene, RunOptions options, FrameSink& outputs) {
  outputs_ = &outputs;
  const std::optional<Resumption> resumed = options_.resume ? load(scene, options) : std::nullopt;
  has_checkpoint_ = resumed.has_value();
  if (!path_.empty() && !options_.never_save) {
    if (!options_.resume) note_earlier_checkpoint();
    try_writing([&] { writer_.emplace(path_, has_checkpoint_, [&] { return timeline_of(scene, options); }); });
    history_.emplace(path_, resumed ? resumed->earlier : EarlierTimes{},
                     sample_time(scene.timing, sample_count(scene.timing) - 1).simulation_time);
  }
  options.resume = resumed ? &resumed->saved : nullptr;
  options.writes_beside = true;
  options.on_pause = [this](const Pause& now) { pause(now); };
  try {
    return kiln::bake(scene, options, *this);
  } catch (const UnfitSavedRun& unfit) {
    throw InputError("cannot resume from " + path_.string() + ": " + unfit.what() + "; " +
                     std::string(kCheckpointFormat.remedy));
  }
}

void Checkpointing::begin(const Shot& shot) {
  outputs_->begin(shot);
  if (writer_) try_writing([&] { writer_->begin(shot); });
}

// It may run beside the bake, so a failure is left for the next pause.
void Checkpointing::add(const Frame& frame) {
  outputs_->add(frame);
  if (!writer_ || frames_have_failed_) return;
  try {
    writer_->add(frame);
  } catch (const std::runtime_error&) {
    frames_failure_ = std::current_exception();
    frames_have_failed_ = true;
  }
}

void Checkpointing::try_writing(const std::function<void()>& write) {
  try {
    write();
  } catch (const std::runtime_error& error) {
    listener_.warning(std::string(error.what()) + "; no more checkpoints will be saved");
    writer_.reset();
    polite_.reset();
  }
}

// Only a bake that names its checkpoint or was told to resume is likely to be resumed again.
bool Checkpointing::is_for_history(const Pause& pause) const {
  const bool keeps_history = options_.file || (options_.resume && has_checkpoint_);
  return keeps_history && !pause.is_last && history_ && history_->wants(pause.simulated_seconds);
}

// A bake that never needed a checkpoint leaves none at its end either, as it is quickly done again.
bool Checkpointing::is_due(const Pause& pause) const {
  if (pause.is_last && (has_checkpoint_ || options_.file)) return true;
  if (is_for_history(pause)) return true;
  return options_.interval > 0 ? since_saved_.seconds() >= options_.interval : pause.samples > saved_samples_;
}

void Checkpointing::pause(const Pause& pause) {
  if (!writer_) return;
  if (!polite_) polite_.emplace(kStoppedInsideStep);  // from here on there is something to save
  if (pause.is_last) pause.wait_for_sink();
  if (PoliteInterruption::is_waiting() || frames_have_failed_ || is_due(pause)) {
    const PoliteInterruption::Saving saving;
    pause.wait_for_sink();
    try_writing([&] {
      if (frames_have_failed_) std::rethrow_exception(frames_failure_);
      writer_->save(pause);
      has_checkpoint_ = true;
      saved_end_ = pause.is_last;
      saved_samples_ = pause.samples;
      since_saved_ = {};
      if (history_) history_->prune();
      if (history_ && is_for_history(pause)) history_->keep_latest(pause.simulated_seconds);
    });
    // A signal that came meanwhile is served by the same checkpoint.
    if (writer_ && PoliteInterruption::is_waiting()) {
      listener_.warning("stopped at " + rounded_text(pause.simulated_seconds, 6) + " s, and saved " + path_.string() +
                        "; add --resume to continue");
      polite_.reset();
    }
  }
  if (pause.is_last) polite_.reset();
}

void Checkpointing::tidy() const {
  if (saved_end_) {
    std::error_code ignored;
    if (!caches_.empty()) std::filesystem::remove(frames_path_of(path_), ignored);
    listener_.info("kept " + path_.string() + ", from which --resume can lengthen the bake or go on after an edit");
  } else if (const auto earlier = head_of_checkpoint(path_); earlier && earlier->finished && !has_checkpoint_) {
    remove_checkpoint(path_);  // of the outputs that were just replaced
  }
}

}  // namespace kiln
