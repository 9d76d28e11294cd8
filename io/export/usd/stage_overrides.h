// The part of a layer that moves the prims of the stage that a scene imported, in that stage's own unit and axes.
#pragma once

#include "io/export/usd/instancer_override.h"
#include "io/export/usd/open_overs.h"

namespace kiln {

class StageOverrides {
 public:
  StageOverrides(const AtomicFile& output, const Shot& shot, const ExportOptions& options);

  bool is_copied(BodyId body) const { return plan_.is_copied[body]; }  // no prim of the stage can show it
  bool has_copies() const;                                             // those, or deformables or particles

  void add(const Frame& frame);

  void write(UsdStage& stage);                  // the layer's header, and the overrides
  void place_root_prim(UsdStage& stage) const;  // which is open, and holds the copies

 private:
  struct Edit {
    std::vector<std::string> variants;  // lines of that dictionary
    bool is_unshared = false, is_hidden = false;
    InstancerOverride* instancer = nullptr;
    const PrimLink* link = nullptr;
    std::size_t recorded = 0;  // its place among the recorder's bodies
  };

  Edit& edit_of(const std::string& path);
  void choose_edits();
  void write_motion(UsdStage& stage, const Edit& edit);

  const Shot& shot_;
  PrimPlan plan_;
  Affine from_scene_;                   // to the stage's world
  std::vector<const PrimLink*> links_;  // of prims that are no points
  std::optional<AnimationRecorder> recorder_;
  std::vector<bool> is_ever_absent_;  // by body
  ArraySpool spool_;
  std::map<std::string, InstancerOverride> instancers_;
  std::map<PrimPath, Edit> edits_;
};

}  // namespace kiln
