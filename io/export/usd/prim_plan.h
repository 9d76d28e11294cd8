// Decides how a layer over an imported stage shows each body: by moving its prim, or by a copy in the prim's place.
#pragma once

#include <filesystem>
#include <map>

#include "core/frame/shot.h"
#include "core/scene/provenance.h"
#include "io/export/options.h"

namespace kiln {

struct PrimPlan {
  // Throws InputError if no body of the shot came from a stage, or if the layer could take the stage's place.
  PrimPlan(const Shot& shot, const std::filesystem::path& layer, const Warn& warn);

  // A prim's path, and the point of it if it is an instancer, or else kNone.
  using Target = std::pair<std::string, std::uint32_t>;

  bool is_under_moved_prim(const std::string& path) const;

  const StageImport* stage = nullptr;
  std::map<Target, const PrimLink*> carried;  // they go where their bodies do, which may be static
  std::map<Target, const PrimLink*> hidden;
  std::vector<bool> is_copied;  // by body: the layer holds its geometry

 private:
  void choose_stage(const Warn& warn);
  void share_out(const std::vector<const PrimLink*>& links);

  bool moves(BodyId body) const { return shot_.bodies[body].type != BodyType::kStatic; }

  const Shot& shot_;
};

// "/a/b" for "/a/b/c", and nothing for "/a".
inline std::string parent_prim(const std::string& path) { return path.substr(0, path.rfind('/')); }

}  // namespace kiln
