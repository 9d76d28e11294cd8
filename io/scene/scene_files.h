// A scene's file, and those that it includes.
#pragma once

#include <map>
#include <memory>

#include "io/scene/scene_context.h"

namespace kiln {

class SceneFiles {
 public:
  // One inclusion of a file.
  struct File {
    JsonValue root;
    std::string prefix;  // of its bodies' names: empty, or ending in a slash
    Pose pose;           // of its world in the scene's
  };

  // The scene's settings must have been read. `check_root` is given each included file.
  SceneFiles(const JsonValue& root, void (*check_root)(const JsonValue&), SceneContext& context);
  ~SceneFiles();

  const std::vector<File>& all() const { return files_; }  // the scene's own first

  // The members of a section such as "materials" in all the files. The scene's own overrule those that it includes.
  std::map<std::string_view, JsonValue> named(std::string_view section) const;

  // A section such as "material_pairs" from each file that has it, once however often the file is included.
  std::vector<JsonValue> sections(std::string_view section) const;

 private:
  void add(const File& file);
  const std::filesystem::path& identity_of(const JsonValue& name);
  const JsonDocument& open(const JsonValue& name);

  void (*check_root_)(const JsonValue&);
  SceneContext& context_;
  std::map<std::filesystem::path, std::unique_ptr<JsonDocument>> documents_;
  std::map<const std::string*, std::filesystem::path> identities_;
  std::vector<std::filesystem::path> open_chain_;  // the files being included, outermost first
  std::vector<File> files_;
};

}  // namespace kiln
