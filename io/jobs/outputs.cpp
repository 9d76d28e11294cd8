#include "io/jobs/outputs.h"

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/export/events.h"
#include "io/export/joint_loads.h"
#include "io/export/loop/loop_sink.h"
#include "io/export/observer/observer_sink.h"
#include "io/export/observer/view_formats.h"
#include "io/export/volume/volume_names.h"

namespace kiln {

ExportOptions checked_export_options(const OutputOptions& options, Listener& listener) {
  ExportOptions checked = export_options(options.settings);
  for (const auto& [name, value] : options.settings) {
    const std::string extensions = format_option(name).extensions;
    const auto is_affected = [&](const std::filesystem::path& file) {
      return extensions.find(format_of(file).extension) != std::string::npos;
    };
    if (extensions == kEveryFormat ? options.names_a_file() : std::ranges::any_of(options.files, is_affected)) continue;
    listener.warning(name + " affects none of the outputs; it is for " + extensions);
  }
  return checked;
}

void OutputSinks::open_views(const OutputOptions& options, const ExportOptions& shared,
                             std::optional<FrameRange> frames) {
  if (options.events || options.joint_loads) {
    throw InputError(
        "events and joint loads are on the world's clock, and no part of an observer's view; write them without "
        "--observer");
  }
  std::vector<std::unique_ptr<ViewSink>> writers;
  const AtomicFile* first = nullptr;
  for (const std::filesystem::path& path : options.files) {
    AtomicFile& file = shared.outputs->open(path);
    if (first == nullptr) first = &file;
    writers.push_back(make_view_sink(file, shared));
  }
  if (first == nullptr) return;
  std::erase_if(paths_, holds_whole_view);
  auto progress = [this, has_begun = false](double share, double frame) mutable {
    if (!std::exchange(has_begun, true)) listener_.begin_stage({"observing"});
    listener_.progress(share, [&] { return "frame " + rounded_text(frame, 10); });
  };
  attach(*opened_.emplace_back(std::make_unique<ObserverSink>(std::move(writers), *first, shared, frames, progress)));
}

void OutputSinks::open(const OutputOptions& options, OutputFiles& files, std::optional<FrameRange> seen_frames) {
  paths_ = options.files;
  ExportOptions shared = checked_export_options(options, listener_);
  shared.outputs = &files;
  shared.settled = options.settled;
  shared.warn = [this](const std::string& message) { listener_.warning(message); };
  if (shared.observer) return open_views(options, shared, seen_frames);
  std::vector<FrameSink*> writers, volumes;
  const AtomicFile* first = nullptr;
  const auto open_one = [&](const std::filesystem::path& path, std::span<const Format> formats) {
    const Format& format = format_of(path, formats);
    AtomicFile& file = files.open(path);
    if (first == nullptr) first = &file;
    (is_volume(path) ? volumes : writers).push_back(opened_.emplace_back(format.make_sink(file, shared)).get());
  };
  for (const std::filesystem::path& path : options.files) open_one(path, output_formats());
  if (options.events) open_one(*options.events, event_formats());
  if (options.joint_loads) open_one(*options.joint_loads, joint_load_formats());
  // These replace their files as they finish, so no other sink may be left to fail.
  writers.insert(writers.end(), volumes.begin(), volumes.end());
  if (shared.loop && first != nullptr) {
    auto loop = std::make_unique<LoopSink>(writers, *first, *shared.loop, shared.warn);
    loop_ = loop.get();
    writers = {opened_.emplace_back(std::move(loop)).get()};
  }
  for (FrameSink* writer : writers) attach(*writer);
}

std::optional<LoopSeam> OutputSinks::seam() const {
  return loop_ != nullptr ? std::optional(loop_->seam()) : std::nullopt;
}

void OutputSinks::begin(const Shot& shot) {
  shot_ = &shot;
  turn_watch_.emplace(shot);
  for (FrameSink* sink : sinks_) sink->begin(shot);
  for (const std::filesystem::path& path : paths_) {
    if (const std::string warning = left_out_of(path, shot); !warning.empty()) listener_.warning(warning);
    if (loop_ != nullptr && shot.has_air && format_of(path).extension == ".kiln")
      listener_.warning(path.string() + " leaves out the air, which --loop cannot blend; its particles are there");
  }
}

void OutputSinks::add(const Frame& frame) {
  const Frame& marked = turn_watch_->marked(frame);
  if (outcomes_ != nullptr) outcomes_->add(marked, *shot_);
  for (FrameSink* sink : sinks_) sink->add(marked);
}

void OutputSinks::finish() {
  for (FrameSink* sink : sinks_) sink->finish();
}

void commit_outputs(OutputFiles& files, Listener& listener) {
  files.commit();
  for (const AtomicFile& file : files.files()) {
    if (file.size() > 0) listener.wrote(file);
    if (is_volume_sequence(file.path())) listener.info("wrote the sequence " + file.path().string());
  }
}

}  // namespace kiln
