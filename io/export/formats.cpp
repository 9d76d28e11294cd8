#include "io/export/formats.h"

#include "core/base/error.h"
#include "io/base/text.h"
#include "io/cache/cache_writer.h"
#include "io/export/chan.h"
#include "io/export/csv.h"
#include "io/export/gltf/gltf.h"
#include "io/export/json_frames.h"
#include "io/export/preview/preview.h"
#include "io/export/usd/usd.h"

namespace kiln {

std::span<const Format> output_formats() {
  static constexpr Format kFormats[] = {
      {".kiln", make_cache_sink}, {".csv", make_csv_sink},   {".usda", make_usd_sink},     {".glb", make_gltf_sink},
      {".json", make_json_sink},  {".chan", make_chan_sink}, {".html", make_preview_sink},
  };
  return kFormats;
}

const Format& format_of(const std::filesystem::path& path, std::span<const Format> formats) {
  const std::string extension = lower_case(path.extension().string());
  std::vector<std::string_view> known;
  for (const Format& format : formats) {
    if (format.extension == extension) return format;
    known.push_back(format.extension);
  }
  throw InputError("cannot tell the format of " + path.string() + " from its extension; use " + listed(known));
}

}  // namespace kiln
