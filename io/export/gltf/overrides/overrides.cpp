#include "io/export/gltf/overrides/overrides.h"

#include "core/base/error.h"
#include "io/export/gltf/gltf.h"
#include "io/export/gltf/overrides/node_poser.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

class OverridesSink : public FrameSink {
 public:
  OverridesSink(AtomicFile& file, ExportOptions options) : file_(file), options_(std::move(options)) {}

  // The source is read here, so that what is wrong with it shows before the bake and not after.
  void begin(const Shot& shot) override {
    shot_ = &shot;
    seconds_ = sample_seconds(shot.timing, options_.gltf_origin);
    blame([&] {
      source_ = choose_source(shot, file_.path(), options_, notes_);
      document_.emplace(source_.model.files.front(), file_.path(), notes_);
    });
    spool_.emplace(file_, source_.links.size());
  }

  void add(const Frame& frame) override {
    std::vector<BodySample> samples;
    samples.reserve(source_.links.size());
    for (const ChosenLink& link : source_.links) samples.push_back(frame.bodies[link.body]);
    spool_->add(samples);
  }

  void finish() override {
    blame([&] {
      NodeWriter writer(*document_, seconds_);
      pose_nodes(*shot_, source_, *spool_, options_, writer, notes_);
      writer.finish(notes_);
      document_->write(file_);
    });
    for (const std::string& note : notes_.texts()) options_.warn(file_.path().string() + ": " + note);
    spool_.reset();
    document_.reset();
    source_ = {};
  }

 private:
  template <class Work>
  void blame(const Work& work) const {
    const std::string lead = "cannot write " + file_.path().string() + ": ";
    try {
      work();
    } catch (const InputError& error) {
      throw InputError(lead + error.what());
    } catch (const GltfJson::exception& error) {
      throw InputError(lead + "its source is not sound glTF (" + error.what() + "); export that again");
    }
  }

  AtomicFile& file_;
  ExportOptions options_;
  const Shot* shot_ = nullptr;
  std::vector<float> seconds_;
  Omissions notes_;
  ChosenSource source_;
  std::optional<SourceDocument> document_;
  std::optional<TrackSpool> spool_;  // by link
};

}  // namespace

std::unique_ptr<FrameSink> make_gltf_overrides_sink(AtomicFile& file, const ExportOptions& options) {
  if (options.gltf_layout != GltfLayout::kOverrides) {
    throw InputError("cannot write " + file.path().string() +
                     ": only --gltf-layout overrides writes a .gltf; add that, or use .glb");
  }
  return std::make_unique<OverridesSink>(file, options);
}

}  // namespace kiln
