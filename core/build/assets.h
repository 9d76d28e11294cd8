// The files that a scene refers to. The core opens none, so whoever calls the builder supplies this.
#pragma once

#include "core/scene/mesh_file.h"
#include "core/scene/spec/scene.h"

namespace kiln {

// All of these throw InputError with the cause.
class Assets {
 public:
  virtual ~Assets() = default;

  // An included scene, which lasts as long as this. It is the same object for every way to spell one file's path.
  virtual const spec::Scene& scene(const spec::FilePath& file) = 0;

  virtual MeshFile mesh(const std::string& path, const StageChoice& choice) = 0;
  virtual HeightMap height_map(const std::string& path) = 0;

  // The files whose names have a number where the pattern has its run of #, by that number.
  virtual std::map<std::int64_t, std::string> sequence(const std::string& pattern) = 0;
};

}  // namespace kiln
