// The formats that a bake can be written in, by file extension.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

#include "core/frame/shot.h"
#include "io/export/options.h"
#include "io/platform/atomic_file.h"

namespace kiln {

class ViewSink;

// A sink only writes to its file. The caller commits the file, once every sink has finished.
using SinkFactory = std::unique_ptr<FrameSink> (*)(AtomicFile& file, const ExportOptions& options);

struct Format {
  std::string_view extension;  // in lower case, with its dot
  SinkFactory make_sink;
  bool holds_deformables = false, holds_particles = false, holds_debris = holds_particles;
};

// Makes a sink that takes no options.
template <class Sink>
std::unique_ptr<FrameSink> make_plain_sink(AtomicFile& file, const ExportOptions& /*options*/) {
  return std::make_unique<Sink>(file);
}

std::span<const Format> output_formats();

// A warning about the deformables, particles and liquids of the shot that the file's format cannot hold; or nothing.
std::string left_out_of(const std::filesystem::path& path, const Shot& shot);

// The one of `formats` that the path's extension names, in any letter case. Throws InputError if there is none.
const Format& format_of(const std::filesystem::path& path, std::span<const Format> formats = output_formats());

}  // namespace kiln
