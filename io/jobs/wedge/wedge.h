// A wedge: the bakes of one scene with every combination of some values, and the names of their files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/export/format_options.h"
#include "io/scene/read_scene.h"

namespace kiln {

// In the wedge's folder.
inline constexpr const char *kWedgeManifest = "wedge.json", *kWedgeTable = "wedge.csv", *kWedgePage = "wedge.html",
                            *kWedgeJobScript = "wedge.sbatch";

// In each variation's folder.
inline constexpr const char *kVariationCache = "bake.kiln", *kVariationPreview = "bake.html",
                            *kVariationReport = "report.json", *kVariationLog = "log.txt",
                            *kVariationError = "error.txt";

struct WedgeAxis {
  std::string path;
  std::vector<std::string> values;  // as `--set` takes them
};

struct Wedge {
  std::filesystem::path folder, scene;
  std::optional<std::filesystem::path> state;
  std::vector<SceneOverride> fixed;  // in every variation
  std::vector<WedgeAxis> axes;       // the last changes fastest
  std::vector<std::string> formats;  // extensions, beyond the cache's and the preview's
  FormatSettings options;
  bool forces = false;  // each bake records them

  std::size_t size() const;

  // How far apart two variations are that differ by one place along this axis.
  std::size_t stride(std::size_t axis) const;
  const std::string& value(std::size_t index, std::size_t axis) const;
  std::vector<SceneOverride> overrides(std::size_t index) const;

  // The end of an axis's path, such as "friction", or all of it if another ends alike.
  std::string label(std::size_t axis) const;

  // "friction_0.4_seed_2". It follows from the values, so a bake is still found when the lists around it grow.
  std::string name(std::size_t index) const;
  std::filesystem::path folder_of(std::size_t index) const { return folder / name(index); }
};

// Throws InputError if there is no axis, a path is set twice, a format or an option is unknown, or there are too many
// variations.
void check_wedge(const Wedge& wedge);

}  // namespace kiln
