#include "io/export/usd/volume_prim.h"

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/export/volume/volume_names.h"

namespace kiln {
namespace {

std::filesystem::path real_folder_of(const std::filesystem::path& file) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(file).parent_path());
}

std::string usd_asset(const std::filesystem::path& relative, const AtomicFile& layer) {
  const std::string path = (*relative.begin() == ".." ? "" : "./") + relative.string();
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
  if (std::ranges::any_of(path, is_control) || path.find("@@@") != std::string::npos || valid_utf8(path) != path) {
    throw InputError(layer.path().string() + " cannot refer to " + in_quotes(path) +
                     "; name the volumes in UTF-8, without control characters or @@@");
  }
  const std::string quote = path.find('@') == std::string::npos ? "@" : "@@@";
  return quote + path + quote;
}

Aabb bounds_of_tiles(const AirSample& air) {
  if (air.tiles.empty()) return {{}, {}};
  const double width = kTileWidth * air.cell_size;
  std::vector<Vec3> centres;
  centres.reserve(air.tiles.size());
  for (const TileKey& key : air.tiles) centres.push_back(Vec3{key[0] + 0.5, key[1] + 0.5, key[2] + 0.5} * width);
  return grown(bounds_of(centres), width / 2);
}

}  // namespace

VolumePrim::VolumePrim(const AtomicFile& layer, const Shot& shot, const ExportOptions& options) {
  if (options.outputs == nullptr || !shot.has_air) return;
  const std::deque<AtomicFile>& files = options.outputs->files();
  const auto volume = std::ranges::find_if(files, is_volume, &AtomicFile::path);
  if (volume == files.end()) return;
  const std::filesystem::path folder = real_folder_of(volume->path()).lexically_relative(real_folder_of(layer.path()));
  for (const std::filesystem::path& path : volume_paths(volume->path(), shot.timing))
    assets_.push_back(usd_asset((folder / path.filename()).lexically_normal(), layer));
}

void VolumePrim::add(const Frame& frame) {
  if (!assets_.empty()) extents_.push_back(usd_extent(bounds_of_tiles(frame.air)));
}

void VolumePrim::write(UsdStage& stage) const {
  if (assets_.empty()) return;
  const auto write_samples = [&](std::string_view attribute, const std::vector<std::string>& values) {
    stage.set(attribute, values.front());  // for readers that ask for no particular time
    stage.open_time_samples(attribute);
    for (std::size_t sample = 0; sample < values.size(); ++sample)
      stage.time_sample(stage.time_code(sample), values[sample]);
    stage.close();
  };
  const std::array<std::string, 3> fields{"density", "temperature", "velocity"};
  const std::string target_start = "</" + kUsdRoot + "/air/";
  stage.open_prim("def Volume", "air");
  write_samples("float3[] extent", extents_);
  for (const std::string& field : fields) stage.set("rel field:" + field, target_start + field + ">");
  for (const std::string& field : fields) {
    const bool is_vector = field == "velocity";
    stage.open_prim("def OpenVDBAsset", field);
    stage.set("token fieldClass", usd_string(is_vector ? "unknown" : "fogVolume"));
    stage.set("token fieldDataType", usd_string(is_vector ? "float3" : "float"));
    stage.set("token fieldName", usd_string(field));
    write_samples("asset filePath", assets_);
    if (is_vector) stage.set("token vectorDataRoleHint", usd_string("Vector"));
    stage.close();
  }
  stage.close();
}

}  // namespace kiln
