// Bound materials, as the inputs of their UsdPreviewSurface.
#pragma once

#include <pxr/usd/usdShade/materialBindingAPI.h>
#include <pxr/usd/usdShade/shader.h>

#include "io/kiln_usd/reading.h"

namespace kiln::usd {

class BoundMaterials {
 public:
  explicit BoundMaterials(Reading& reading) : reading_(reading) {}

  // An index into the reading's materials; or null if the prim has none that can be read.
  Json bound_to(const pxr::UsdPrim& prim);

 private:
  Json material_of(const pxr::UsdShadeMaterial& material);
  Json input_of(const pxr::UsdShadeInput& input);
  Json texture_of(const pxr::UsdShadeShader& shader, const std::string& output);
  Json image_of(const pxr::SdfAssetPath& asset, const pxr::UsdPrim& shader);

  Reading& reading_;
  pxr::UsdShadeMaterialBindingAPI::BindingsCache bindings_;
  pxr::UsdShadeMaterialBindingAPI::CollectionQueryCache collections_;
  std::map<pxr::SdfPath, Json> known_;
};

}  // namespace kiln::usd
