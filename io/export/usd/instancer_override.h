// New arrays for a PointInstancer of the user's, some of whose points are bodies.
#pragma once

#include "io/export/points/array_spool.h"
#include "io/export/usd/prim_plan.h"
#include "io/export/usd/usd_stage.h"

namespace kiln {

class InstancerOverride {
 public:
  InstancerOverride(const Shot& shot, const PrimPlan& plan, const StageInstancer& instancer, ArraySpool& spool);

  void add(const Frame& frame);
  bool changes_anything() const { return moves_ || pinned_ || changes_visibility(); }
  void write(UsdStage& stage);  // into its prim, which is open

 private:
  bool changes_visibility() const;
  void write_poses(UsdStage& stage);
  void write_invisible_ids(UsdStage& stage) const;

  const StageInstancer& instancer_;
  ArraySpool& spool_;
  std::vector<const PrimLink*> links_;
  bool moves_ = false;
  std::optional<Affine> pinned_;  // its transform, where a prim above it would take it along
  Affine from_scene_;             // to its own frame

  // By point.
  std::vector<Pose> poses_;
  std::vector<Vec3> scales_;
  std::vector<bool> is_shown_;

  ArraySpool::Series series_;
  std::size_t samples_ = 0;
  std::vector<std::pair<std::size_t, std::vector<std::int64_t>>> invisible_ids_;  // at each sample that changes them
};

}  // namespace kiln
