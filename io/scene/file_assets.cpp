#include "io/scene/file_assets.h"

#include <utility>

#include "io/mesh/height_map.h"
#include "io/mesh/read_mesh_file.h"
#include "io/platform/input_file.h"
#include "io/scene/physics_scene.h"

namespace kiln {

FileAssets::FileAssets(const std::filesystem::path& file, const spec::Scene& root)
    : files_{file}, scenes_{{file_identity(file).string(), &root}} {}

FileAssets::Included::Included(const std::string& path)
    : document(is_physics_scene(path) ? JsonDocument(physics_scene_text(path, nullptr, false), path)
                                      : JsonDocument(path)) {
  if (is_physics_scene(path)) document.forget_places();
}

const spec::Scene& FileAssets::scene(const spec::FilePath& file) {
  const spec::Scene*& known = scenes_[file.identity];
  if (known != nullptr) return *known;
  Included& read =
      *included_.emplace_back(file.origin.blame([&] { return std::make_unique<Included>(file.resolved); }));
  read.scene = read.source.scene();
  files_.emplace_back(file.resolved);
  known = &read.scene;
  return read.scene;
}

MeshFile FileAssets::mesh(const std::string& path, const StageChoice& choice) {
  const bool is_own = own_model_ && file_identity(path) == file_identity(files_[0]) && choice == StageChoice{};
  MeshFile file = is_own ? *std::exchange(own_model_, std::nullopt) : read_mesh_file(path, choice);
  files_.insert(files_.end(), file.files.begin(), file.files.end());
  return file;
}

HeightMap FileAssets::height_map(const std::string& path) { return read_height_map(files_.emplace_back(path)); }

std::map<std::int64_t, std::string> FileAssets::sequence(const std::string& pattern) {
  const std::filesystem::path folder = std::filesystem::path(pattern).parent_path();
  const std::string name = std::filesystem::path(pattern).filename().string();
  const std::size_t first = name.find('#'), last = name.rfind('#');
  if (first == std::string::npos)
    throw InputError(R"(expected a list of files, or a pattern such as "wave_####.obj", but found one file's name)");
  const std::string head = name.substr(0, first), tail = name.substr(last + 1);

  std::map<std::int64_t, std::string> files;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
    const std::string found = entry.path().filename().string();
    if (found.size() <= head.size() + tail.size() || !found.starts_with(head) || !found.ends_with(tail)) continue;
    const std::string digits = found.substr(head.size(), found.size() - head.size() - tail.size());
    if (digits.size() > 15 || digits.find_first_not_of("0123456789") != std::string::npos) continue;
    if (!files.emplace(std::stoll(digits), (folder / found).string()).second)
      throw InputError("two files have the number " + std::to_string(std::stoll(digits)));
  }
  if (files.empty()) throw InputError("no file matches " + in_quotes(pattern));
  return files;
}

}  // namespace kiln
