#pragma once

#include <filesystem>

#include "core/build/assets.h"
#include "io/scene/read_spec.h"

namespace kiln {

// Serves the builder from the file system, and notes what it reads.
class FileAssets : public Assets {
 public:
  // `root` was read from `file`, and must outlive this.
  FileAssets(const std::filesystem::path& file, const spec::Scene& root);

  const spec::Scene& scene(const spec::FilePath& file) override;
  MeshFile mesh(const std::string& path, const StageChoice& choice) override;
  HeightMap height_map(const std::string& path) override;
  std::map<std::int64_t, std::string> sequence(const std::string& pattern) override;

  // The next request for the scene's own file gets this, so that a stage is not composed twice.
  void keep_own_model(MeshFile model) { own_model_ = std::move(model); }

  const std::vector<std::filesystem::path>& files() const { return files_; }  // the scene's own first

 private:
  struct Included {
    explicit Included(const std::string& path);
    JsonDocument document;
    JsonSource source{document};
    spec::Scene scene;
  };

  std::vector<std::filesystem::path> files_;
  std::map<std::string, const spec::Scene*> scenes_;  // by identity
  std::vector<std::unique_ptr<Included>> included_;
  std::optional<MeshFile> own_model_;
};

}  // namespace kiln
