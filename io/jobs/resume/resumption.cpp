#include "io/jobs/resume/resumption.h"

#include <cmath>

#include "core/text/text.h"
#include "io/cache/cache_reader.h"
#include "io/jobs/resume/checkpoint_store.h"
#include "io/scene/fingerprint.h"

namespace kiln {
namespace {

// Why a bake cannot go on from the checkpoint, whatever its inputs and its length. Empty if it can.
std::string setting_mismatch(const Checkpoint& checkpoint, const Fingerprint& fingerprint, const Timing& timing) {
  const Fingerprint& saved = checkpoint.fingerprint;
  if (saved.settings != fingerprint.settings || saved.solver != fingerprint.solver) {
    return std::string(saved.inputs == fingerprint.inputs ? "it is of another bake: " : "it is of another scene: ") +
           changes_text(saved, fingerprint);
  }
  if (checkpoint.engine != engine_digest()) return "another build of kiln saved it";
  const std::int64_t first = written_frames(timing).first;
  if (checkpoint.first_frame == first) return {};
  return "its bake starts at frame " + std::to_string(checkpoint.first_frame) + ", and this one at frame " +
         std::to_string(first);
}

// One that is unfinished may have taken steps toward its next sample.
bool is_past_the_end(const Checkpoint& checkpoint, const Timing& timing) {
  return checkpoint.samples > sample_count(timing) - (checkpoint.finished ? 0 : 1);
}

std::string past_the_end_text(const Timing& timing) {
  return "it is already past frame " + std::to_string(written_frames(timing).last) + ", where this bake ends";
}

std::string clock_text(double seconds, const Timing& timing) {
  if (seconds == 0) return "the start";
  const double frames = (seconds - timing.pre_roll) / timing.time_scale * timing.fps.per_second();
  return rounded_text(seconds, 6) + " s (frame " +
         number_text(static_cast<double>(timing.start_frame) + std::floor(frames + 1e-6)) + ")";
}

class CheckpointChoice {
 public:
  CheckpointChoice(const std::filesystem::path& path, std::span<const std::filesystem::path> caches,
                   const SceneDescription& scene, const RunOptions& options)
      : path_(path), caches_(caches), scene_(scene), options_(options), latest_(read_checkpoint(path)) {}

  Resumption choose() {
    const std::string mismatch = setting_mismatch(latest_, options_.fingerprint, scene_.timing);
    if (!mismatch.empty()) return {mismatch};
    find_earlier();
    if (latest_.fingerprint != options_.fingerprint) return choose_for_edit();
    if (is_past_the_end(latest_, scene_.timing)) return {past_the_end_text(scene_.timing)};
    const std::shared_ptr<CacheReader> frames = frames_for(latest_);
    if (!frames) throw InputError(path_.string() + ": " + lost_frames() + "; " + std::string(kCheckpointFormat.remedy));
    return go_on_from(path_, std::move(latest_), frames);
  }

 private:
  bool comes_before(double seconds, const SceneChange& change) const {
    return seconds + foresight_of(scene_) < change.from;
  }

  // Those that the latest one's bake passed through, even if an earlier form of its scene saved them.
  void find_earlier() {
    for (std::size_t slot = 0; slot < kEarlierCheckpoints; ++slot) {
      const std::optional<Checkpoint> head = head_of_checkpoint(earlier_path_of(path_, slot));
      if (!head || !setting_mismatch(*head, options_.fingerprint, scene_.timing).empty()) continue;
      if (head->simulated_seconds <= latest_.simulated_seconds &&
          comes_before(head->simulated_seconds, first_change(head->timeline, latest_.timeline)))
        earlier_[slot] = head->simulated_seconds;
    }
  }

  Resumption choose_for_edit() {
    const Timing& timing = scene_.timing;
    const SceneChange change = first_change(latest_.timeline, timeline_of(scene_, options_));
    std::vector<std::pair<double, std::filesystem::path>> candidates{{latest_.simulated_seconds, path_}};
    for (std::size_t slot = 0; slot < kEarlierCheckpoints; ++slot) {
      if (const std::optional<double> time = earlier_[slot])
        candidates.emplace_back(*time, earlier_path_of(path_, slot));
    }
    std::ranges::sort(candidates, std::greater());
    const std::string edit = change.from == kInfinity ? "the scene's changes move nothing"
                                                      : "the first change, to " + change.subject + ", acts from " +
                                                            clock_text(change.from, timing);
    std::string obstacle =
        change.from == 0 ? ""
                         : ", too soon for the earliest checkpoint, at " + clock_text(candidates.back().first, timing);
    std::string().swap(latest_.run);  // so that only one is in memory
    for (const auto& [seconds, path] : candidates) {
      if (!comes_before(seconds, change)) continue;
      try {
        Resumption found = try_earlier(path);
        found.account = edit + "; " + found.account;
        if (found.refusal.empty()) return found;
        obstacle = ", but " + found.refusal;
      } catch (const InputError&) {
        obstacle = ", but " + path.string() + " is damaged";
      }
    }
    return {"it is of another scene: the inputs changed, and " + edit + obstacle};
  }

  Resumption try_earlier(const std::filesystem::path& path) const {
    Checkpoint checkpoint = read_checkpoint(path);
    if (is_past_the_end(checkpoint, scene_.timing)) return {past_the_end_text(scene_.timing)};
    const std::shared_ptr<CacheReader> frames = frames_for(checkpoint);
    if (!frames) return {lost_frames()};
    if (options_.records_forces && checkpoint.samples > 0 && !frames->read(0).forces)
      return {"its bake recorded no forces, and this one does"};
    return go_on_from(path, std::move(checkpoint), frames);
  }

  // Null unless some file holds the frames before it, undamaged. Up to there this scene's are the same as the latest
  // checkpoint's, and they are what a bake leaves if it is killed between saving its frames and its first run.
  std::shared_ptr<CacheReader> frames_for(const Checkpoint& checkpoint) const {
    std::vector<std::filesystem::path> paths{frames_path_of(path_)};
    paths.insert(paths.end(), caches_.begin(), caches_.end());
    for (const std::filesystem::path& path : paths) {
      try {
        auto cache = std::make_shared<CacheReader>(path, OnDamage::kKeepSamples);
        const Shot& shot = cache->shot();
        if ((shot.fingerprint == latest_.fingerprint || shot.fingerprint == options_.fingerprint) &&
            cache->frame_count() >= checkpoint.samples && written_frames(shot.timing).first == checkpoint.first_frame)
          return cache;
      } catch (const InputError&) {
        continue;
      }
    }
    return nullptr;
  }

  std::string lost_frames() const {
    return "the frames before this checkpoint are missing or damaged. They belong in " +
           frames_path_of(path_).string() + ", or in the finished bake's .kiln cache, which must be an output again";
  }

  Resumption go_on_from(const std::filesystem::path& path, Checkpoint checkpoint,
                        const std::shared_ptr<CacheReader>& frames) const {
    EarlierTimes earlier = earlier_;
    for (std::optional<double>& time : earlier) {
      if (time > checkpoint.simulated_seconds) time.reset();
    }
    return {.saved = {std::move(checkpoint.run), [frames](std::int64_t sample) { return frames->read(sample); }},
            .earlier = earlier,
            .account = "resuming from " + path.string() + " at " + rounded_text(checkpoint.simulated_seconds, 6) +
                       " s, with " + counted(checkpoint.samples, "frame") + " done"};
  }

  const std::filesystem::path& path_;
  std::span<const std::filesystem::path> caches_;
  const SceneDescription& scene_;
  const RunOptions& options_;
  Checkpoint latest_;
  EarlierTimes earlier_;
};

}  // namespace

Resumption find_resumption(const std::filesystem::path& path, std::span<const std::filesystem::path> caches,
                           const SceneDescription& scene, const RunOptions& options) {
  return CheckpointChoice(path, caches, scene, options).choose();
}

}  // namespace kiln
