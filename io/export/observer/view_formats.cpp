#include "io/export/observer/view_formats.h"

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/export/gltf/gltf.h"
#include "io/export/json_frames.h"
#include "io/export/preview/preview.h"
#include "io/export/usd/usd.h"

namespace kiln {
namespace {

// For a format that has only the poses of bodies.
class PivotSink : public ViewSink {
 public:
  explicit PivotSink(std::unique_ptr<FrameSink> sink) : sink_(std::move(sink)) {}

  void begin(const ViewShot& shot) override { sink_->begin(shot.shot); }
  void add(const View& view) override { sink_->add(view.frame); }
  void finish() override { sink_->finish(); }

 private:
  std::unique_ptr<FrameSink> sink_;
};

std::unique_ptr<ViewSink> make_pivot_sink(AtomicFile& file, const ExportOptions& options) {
  return std::make_unique<PivotSink>(format_of(file.path()).make_sink(file, options));
}

struct ViewFormat {
  std::string_view extension;
  std::unique_ptr<ViewSink> (*make_sink)(AtomicFile& file, const ExportOptions& options);
};

constexpr ViewFormat kViewFormats[] = {
    {".usda", make_usd_view_sink}, {".usdc", make_usd_view_sink},  {".usd", make_usd_view_sink},
    {".glb", make_gltf_view_sink}, {".json", make_json_view_sink}, {".html", make_preview_view_sink},
    {".csv", make_pivot_sink},     {".chan", make_pivot_sink},
};

const ViewFormat* view_format_of(const std::filesystem::path& path) {
  const auto* found = std::ranges::find(kViewFormats, format_of(path).extension, &ViewFormat::extension);
  return found == std::end(kViewFormats) ? nullptr : found;
}

}  // namespace

std::unique_ptr<ViewSink> make_view_sink(AtomicFile& file, const ExportOptions& options) {
  if (const ViewFormat* format = view_format_of(file.path())) return format->make_sink(file, options);
  std::vector<std::string_view> able;
  for (const ViewFormat& format : kViewFormats) able.push_back(format.extension);
  throw InputError(file.path().string() +
                   " cannot hold an observer's view, in which bodies bend and change colour; use " + listed(able) +
                   ", or write it without --observer");
}

bool holds_whole_view(const std::filesystem::path& path) {
  const ViewFormat* format = view_format_of(path);
  return format != nullptr && format->make_sink != make_pivot_sink;
}

}  // namespace kiln
