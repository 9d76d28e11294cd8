// UsdSkel: a node for each joint, and the skins and blend shapes of meshes.
#pragma once

#include <pxr/usd/usdSkel/cache.h>
#include <pxr/usd/usdSkel/skeletonQuery.h>
#include <pxr/usd/usdSkel/skinningQuery.h>

#include "io/kiln_usd/reading.h"

namespace kiln::usd {

// Follows the walk over the stage. A mesh may come before its skeleton, so it is bound when their SkelRoot is left.
class Skeletons {
 public:
  Skeletons(Reading& reading, Json& nodes) : reading_(reading), nodes_(nodes) {}

  void enter(const pxr::UsdPrim& prim, std::size_t node);
  void leave(const pxr::UsdPrim& prim);

 private:
  void add_joints(const pxr::UsdSkelSkeletonQuery& skeleton, std::size_t node);
  Json skin_of(const pxr::UsdSkelSkinningQuery& skin, const pxr::UsdSkelSkeletonQuery& skeleton, std::size_t points);
  Json blend_shapes_of(const pxr::UsdSkelSkinningQuery& skin, const pxr::UsdSkelSkeletonQuery& skeleton);

  Reading& reading_;
  Json& nodes_;
  pxr::UsdSkelCache cache_;
  std::size_t open_roots_ = 0;
  std::map<pxr::SdfPath, std::size_t> prims_, first_joints_;  // nodes, under the open SkelRoot
};

}  // namespace kiln::usd
