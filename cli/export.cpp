#include "cli/console.h"
#include "cli/outputs.h"
#include "cli/progress.h"
#include "io/base/text.h"
#include "io/cache/cache_reader.h"

namespace kiln::cli {

ExitStatus run_export(const ExportArguments& arguments, const OutputArguments& outputs) {
  if (outputs.files.empty() && !outputs.events) {
    throw InputError("there is nothing to write; name an output, as in -o shot.csv");
  }
  CacheReader cache(arguments.cache, arguments.salvage ? OnDamage::kSalvage : OnDamage::kRefuse);
  if (!cache.salvaged_damage().empty()) {
    log_warning(cache.salvaged_damage() + "; the outputs end at frame " +
                std::to_string(written_frames(cache.shot().timing).last));
  }
  OutputFiles files;
  files.protect(arguments.cache);
  OutputSinks sinks(outputs, files);

  ProgressMeter meter("exporting");
  sinks.begin(cache.shot());
  for (std::int64_t sample = 0; sample < cache.frame_count(); ++sample) {
    const Frame frame = cache.read(sample);
    sinks.add(frame);
    if (!meter.is_due()) continue;
    meter.show(static_cast<double>(sample + 1) / static_cast<double>(cache.frame_count()),
               "frame " + rounded_text(frame.when.frame, 10));
  }
  sinks.finish();
  commit_and_list(files);
  return ExitStatus::kDone;
}

}  // namespace kiln::cli
