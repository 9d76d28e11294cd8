// What a gprim shows: a mesh or an implicit shape, with its materials and colours.
#pragma once

#include <pxr/usd/usdGeom/gprim.h>

#include "io/kiln_usd/materials.h"

namespace kiln::usd {

// Its type and its sizes, under USD's names. Null for any other gprim.
Json implicit_shape_of(const pxr::UsdPrim& prim, Reading& reading);

class Surfaces {
 public:
  explicit Surfaces(Reading& reading) : reading_(reading), materials_(reading) {}

  // Into the reading's surfaces. Nothing, with a note, for a gprim that has no faces.
  std::optional<std::size_t> find(const pxr::UsdGeomGprim& gprim);

 private:
  std::optional<std::size_t> mesh_of(const pxr::UsdPrim& prim);
  Json surface_of(const pxr::UsdGeomGprim& gprim, std::size_t mesh);

  Reading& reading_;
  BoundMaterials materials_;
  std::map<pxr::SdfPath, std::optional<std::size_t>> meshes_;  // instances share these
  std::map<pxr::SdfPath, std::size_t> surfaces_;               // but each may have materials of its own
};

}  // namespace kiln::usd
