#include "io/export/gltf/gltf.h"

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/export/gltf/gltf_sink.h"
#include "io/export/gltf/gltf_skins.h"

namespace kiln {

std::vector<float> sample_seconds(const Timing& timing, GltfOrigin origin) {
  std::vector<float> seconds;
  for (std::int64_t sample = 0; sample < sample_count(timing); ++sample) {
    const SampleTime when = sample_time(timing, sample);
    const auto time =
        static_cast<float>(origin == GltfOrigin::kStartFrame ? when.time : when.frame / timing.fps.per_second());
    if (time < 0 || (sample > 0 && time <= seconds.back())) {
      throw InputError("glTF's clock has no time of its own for frame " + number_text(when.frame) +
                       "; use --gltf-origin start, or fewer samples");
    }
    seconds.push_back(time);
  }
  return seconds;
}

std::unique_ptr<FrameSink> make_gltf_sink(AtomicFile& file, const ExportOptions& options) {
  return std::make_unique<GltfSink>(file, options, [](GltfDocument& document) -> std::unique_ptr<GltfNodes> {
    if (document.options.gltf_layout == GltfLayout::kSkin) return std::make_unique<GltfSkins>(document);
    return std::make_unique<GltfNodes>(document);
  });
}

}  // namespace kiln
