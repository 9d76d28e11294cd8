#include "io/jobs/export_job.h"
#include "core/text/text.h"
#include "io/cache/cache_reader.h"
#include "io/jobs/wording.h"
#include "io/scene/source_files.h"

namespace kiln {
namespace {

void warn_of_frames_beyond_damage(const std::filesystem::path& path, Listener& listener) {
  try {
    const std::optional<FrameRange> frames = CacheReader(path).whole_frames_at_end();
    if (!frames) return;
    listener.warning("later frames are whole too; export them with --frames " + std::to_string(frames->first) + "-" +
                     std::to_string(frames->last) + " in place of --salvage");
  } catch (const InputError&) {
    // The damage hides where later chunks begin.
  }
}

void warn_of_first_few(const std::vector<Warning>& warnings, Listener& listener) {
  constexpr std::size_t kMostLogged = 3;
  for (std::size_t i = 0; i < std::min(warnings.size(), kMostLogged); ++i) {
    listener.warning("frame " + rounded_text(warnings[i].frame, 10) + ": " + warnings[i].message);
  }
  if (warnings.size() > kMostLogged) {
    listener.warning(std::to_string(warnings.size() - kMostLogged) + " more like these; a preview lists them all");
  }
}

}  // namespace

void export_cache(const CacheExportOptions& options, Listener& listener) {
  CacheReader cache(options.cache, options.salvage ? OnDamage::kSalvage : OnDamage::kRefuse);
  if (!cache.salvaged_damage().empty()) {
    listener.warning(cache.salvaged_damage() + "; the outputs end at frame " +
                     std::to_string(written_frames(cache.shot().timing).last));
    warn_of_frames_beyond_damage(options.cache, listener);
  }
  Shot shot = cache.shot();
  shot.provenance = with_sources_located(shot.provenance, options.cache);
  if (options.frames && !options.outputs.observes()) shot.timing = narrowed(shot.timing, *options.frames);
  const std::int64_t count = sample_count(shot.timing);
  const std::int64_t skipped =
      (written_frames(shot.timing).first - written_frames(cache.shot().timing).first) * shot.timing.samples_per_frame;
  OutputFiles files;
  files.protect(options.cache);
  OutputSinks sinks(listener);
  sinks.open(options.outputs, files, options.frames);

  listener.begin_stage({"exporting"});
  sinks.begin(shot);
  for (std::int64_t sample = 0; sample < count; ++sample) {
    const Frame frame = cache.read(skipped + sample);
    sinks.add(frame);
    listener.progress(static_cast<double>(sample + 1) / static_cast<double>(count),
                      [&] { return "frame " + rounded_text(frame.when.frame, 10); });
  }
  sinks.finish();
  if (const std::optional<LoopSeam> seam = sinks.seam()) listener.info("loop seam " + seam_text(*seam, shot.unit));
  warn_of_first_few(sinks.warnings(), listener);
  commit_outputs(files, listener);
}

}  // namespace kiln
