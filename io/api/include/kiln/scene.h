// Loading, baking and settling a scene.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "kiln/types.h"

namespace kiln::api {

struct LoadOptions {
  std::map<std::string, std::string> set;  // as `--set`: {"time.fps", "24"}. A value is JSON, or bare text.
  std::filesystem::path state;             // as `--state`, unless it is empty
};

// A checked scene with its meshes. It never changes, and copies of it are cheap.
class KILN_PUBLIC Scene {
 public:
  // From the text of a scene file, whose paths are relative to `folder`.
  static Scene from_json(const std::string& json, const std::filesystem::path& folder = {},
                         const LoadOptions& options = {});

  const std::vector<std::string>& names() const;     // of its bodies, sorted
  const std::vector<std::string>& warnings() const;  // from reading it

  struct Impl;
  explicit Scene(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}
  const Impl& impl() const { return *impl_; }

 private:
  std::shared_ptr<const Impl> impl_;
};

// From any file that `kiln bake` takes.
KILN_PUBLIC Scene load(const std::filesystem::path& file, const LoadOptions& options = {});

struct JobOptions {
  std::map<std::string, std::string> format;  // the command's format options: {"usd-layout", "instancer"}
  int threads = 0;                            // 0 is one for each usable core. It never changes a result.
  // After each step, with the fraction that is done. If it throws, the job ends and replaces no file.
  std::function<void(double)> progress;
};

struct BakeOptions : JobOptions {
  std::filesystem::path inputs;  // as `--inputs`, unless it is empty
  bool resume = false;           // as `--resume`
};

struct Result {
  std::vector<std::string> failures;  // outcomes that were missed, or what did not settle: the command's status 1
  std::vector<std::string> warnings;
  std::string report;  // the JSON of `--report`
};

using Paths = std::vector<std::filesystem::path>;

// As `kiln bake`, with an output for each `-o`.
KILN_PUBLIC Result bake(const Scene& scene, const Paths& outputs, const BakeOptions& options = {});

// As `kiln settle`, which writes nothing if the scene does not come to rest. The limit is its duration, or 60 s if
// that is longer.
KILN_PUBLIC Result settle(const Scene& scene, const Paths& outputs, const JobOptions& options = {});

}  // namespace kiln::api
