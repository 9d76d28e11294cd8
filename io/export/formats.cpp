#include "io/export/formats.h"

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/cache/cache_writer.h"
#include "io/export/chan.h"
#include "io/export/csv.h"
#include "io/export/gltf/gltf.h"
#include "io/export/gltf/overrides/overrides.h"
#include "io/export/json_frames.h"
#include "io/export/points/object_selection.h"
#include "io/export/points/pc2.h"
#include "io/export/points/ply_sequences.h"
#include "io/export/preview/preview.h"
#include "io/export/usd/usd.h"
#include "io/export/vat/vat.h"
#include "io/export/volume/vdb_sequence.h"
#include "io/export/volume/volume_names.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

std::unique_ptr<FrameSink> make_glb_sink(AtomicFile& file, const ExportOptions& options) {
  return (options.gltf_layout == GltfLayout::kOverrides ? make_gltf_overrides_sink : make_gltf_sink)(file, options);
}

}  // namespace

std::span<const Format> output_formats() {
  static constexpr Format kFormats[] = {
      {".kiln", make_plain_sink<CacheWriter>, true, true},
      {".csv", make_csv_sink},
      {".usda", make_usd_sink, true, true},
      {".usdc", make_usd_sink, true, true},
      {".usd", make_usd_sink, true, true},
      {".glb", make_glb_sink, true, false, true},
      {".gltf", make_gltf_overrides_sink},
      {".json", make_json_sink, true, true},
      {".chan", make_chan_sink},
      {".html", make_preview_sink, true, true},
      {".pc2", make_pc2_sink, true, false},
      {".ply", make_ply_sink, false, true},
      {".exr", make_vat_sink, true, false, true},
      {".vdb", make_vdb_sink},
  };
  return kFormats;
}

std::string left_out_of(const std::filesystem::path& path, const Shot& shot) {
  if (is_volume(path)) return {};  // nobody looks for more than the air in it
  const Format& format = format_of(path);
  Shot lost;
  if (!format.holds_deformables) lost.deformables.resize(shot.deformables.size());
  const auto holds = [](const Format& holder, const ShotParticles& item) {
    return item.is_debris() ? holder.holds_debris : holder.holds_particles;
  };
  for (const ShotParticles& item : shot.particles) {
    if (!holds(format, item)) lost.particles.push_back(item);
  }
  if (lost.deformables.empty() && lost.particles.empty()) return {};
  std::vector<std::string_view> able;
  for (const Format& other : output_formats()) {
    if ((other.holds_deformables || lost.deformables.empty()) &&
        std::ranges::all_of(lost.particles, [&](const ShotParticles& item) { return holds(other, item); })) {
      able.push_back(other.extension);
    }
  }
  return path.string() + " leaves out what its format cannot hold: " + objects_text(lost) + "; use " + listed(able);
}

const Format& format_of(const std::filesystem::path& path, std::span<const Format> formats) {
  const std::string extension = lower_extension(path);
  std::vector<std::string_view> known;
  for (const Format& format : formats) {
    if (format.extension == extension) return format;
    known.push_back(format.extension);
  }
  throw InputError("cannot tell the format of " + path.string() + " from its extension; use " + listed(known));
}

}  // namespace kiln
