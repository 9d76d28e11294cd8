#include "io/kiln_usd/materials.h"

#include <pxr/base/tf/fileUtils.h>
#include <pxr/usd/ar/asset.h>
#include <pxr/usd/ar/packageUtils.h>
#include <pxr/usd/ar/resolver.h>

namespace kiln::usd {
namespace {

std::string id_of(const pxr::UsdShadeShader& shader) {
  pxr::TfToken id;
  return shader && shader.GetShaderId(&id) ? id.GetString() : "";
}

// Where an input gets its value, through any node graphs: another input, a shader's output, or nowhere.
pxr::UsdAttribute source_of(const pxr::UsdShadeInput& input) {
  if (!input) return {};
  const pxr::UsdShadeAttributeVector sources = input.GetValueProducingAttributes();
  return sources.empty() ? pxr::UsdAttribute() : sources.front();
}

pxr::UsdAttribute source_of(const pxr::UsdShadeShader& shader, const char* input) {
  return source_of(shader.GetInput(pxr::TfToken(input)));
}

// Invalid unless the source is an output.
pxr::UsdShadeShader shader_at(const pxr::UsdAttribute& source) {
  return source && pxr::UsdShadeOutput::IsOutput(source) ? pxr::UsdShadeShader(source.GetPrim())
                                                         : pxr::UsdShadeShader();
}

template <class Vector>
bool take_vector(const pxr::VtValue& value, Json& json) {
  const pxr::VtValue cast = pxr::VtValue::Cast<Vector>(value);
  if (cast.IsEmpty()) return false;
  const double* numbers = cast.UncheckedGet<Vector>().data();
  json = std::vector(numbers, numbers + Vector::dimension);
  return true;
}

// Text, or a list of numbers; or else null.
Json constant_at(const pxr::UsdAttribute& source, double time) {
  pxr::VtValue value;
  if (!source || !source.Get(&value, time)) return nullptr;
  if (value.IsHolding<std::string>() || value.IsHolding<pxr::TfToken>()) return pxr::TfStringify(value);
  Json json;
  if (take_vector<pxr::GfVec2d>(value, json) || take_vector<pxr::GfVec3d>(value, json) ||
      take_vector<pxr::GfVec4d>(value, json))
    return json;
  return value.Cast<double>().IsEmpty() ? json : Json::array({value.UncheckedGet<double>()});
}

bool reads_primvar(const pxr::UsdShadeShader& shader) { return id_of(shader).starts_with("UsdPrimvarReader_"); }

}  // namespace

Json BoundMaterials::bound_to(const pxr::UsdPrim& prim) {
  // A binding for previews comes first, and then one for all purposes.
  const pxr::UsdShadeMaterial material = pxr::UsdShadeMaterialBindingAPI(prim).ComputeBoundMaterial(
      &bindings_, &collections_, pxr::UsdShadeTokens->preview);
  if (!material) return nullptr;
  const auto [entry, is_new] = known_.try_emplace(shared_path(material.GetPrim()));
  if (is_new) entry->second = material_of(material);
  return entry->second;
}

Json BoundMaterials::material_of(const pxr::UsdShadeMaterial& material) {
  const pxr::UsdShadeShader surface = material.ComputeSurfaceSource();
  if (id_of(surface) != "UsdPreviewSurface") {
    reading_.note(material.GetPrim(),
                  "it has no UsdPreviewSurface, so only --usd-layout overrides keeps this material");
    return nullptr;
  }
  Json inputs = Json::object();
  for (const pxr::UsdShadeInput& input : surface.GetInputs()) {
    if (Json json = input_of(input); !json.is_null()) inputs[input.GetBaseName().GetString()] = std::move(json);
  }
  return reading_.materials.add({{"name", material.GetPrim().GetName().GetString()}, {"inputs", std::move(inputs)}});
}

Json BoundMaterials::input_of(const pxr::UsdShadeInput& input) {
  const pxr::UsdAttribute source = source_of(input);
  const pxr::UsdShadeShader shader = shader_at(source);
  Json json{{"value", constant_at(shader ? input.GetAttr() : source, reading_.start)}};
  if (id_of(shader) == "UsdUVTexture") {
    json["texture"] = texture_of(shader, source.GetBaseName().GetString());
  } else if (reads_primvar(shader) && constant_at(source_of(shader, "varname"), reading_.start) == "displayColor") {
    json["is_display_colour"] = true;
  } else if (shader) {
    reading_.note(shader.GetPrim(), "only textures and displayColor are carried, so exports lack this shader");
  }
  return json;
}

Json BoundMaterials::texture_of(const pxr::UsdShadeShader& shader, const std::string& output) {
  const auto constant = [&](const pxr::UsdShadeShader& of, const char* name) {
    return constant_at(source_of(of, name), reading_.start);
  };
  const auto file = value_of<pxr::SdfAssetPath>(source_of(shader, "file"), reading_.start);
  Json texture{{"image", image_of(file, shader.GetPrim())}, {"output", output}};
  for (const char* name : {"scale", "wrapS", "wrapT"}) texture[name] = constant(shader, name);
  pxr::UsdShadeShader coordinates = shader_at(source_of(shader, "st"));
  if (id_of(coordinates) == "UsdTransform2d") {
    for (const char* name : {"rotation", "scale", "translation"})
      texture["placement"][name] = constant(coordinates, name);
    coordinates = shader_at(source_of(coordinates, "in"));
  }
  if (reads_primvar(coordinates)) texture["uv_set"] = constant(coordinates, "varname");
  return texture;
}

// kiln reads plain files itself. Only what lies in a package, or behind a studio's resolver, is sent whole.
Json BoundMaterials::image_of(const pxr::SdfAssetPath& asset, const pxr::UsdPrim& shader) {
  const std::string &written = asset.GetAssetPath(), &resolved = asset.GetResolvedPath();
  if (written.empty()) return nullptr;
  if (pxr::TfStringContains(written, "<UDIM>")) {
    reading_.note(shader, "UDIM tiles are not carried, so only --usd-layout overrides keeps this texture");
    return nullptr;
  }
  Json image{{"path", resolved.empty() ? written : resolved}};
  if (!resolved.empty() && !pxr::TfIsFile(resolved, true)) {
    const std::shared_ptr<pxr::ArAsset> opened = pxr::ArGetResolver().OpenAsset(pxr::ArResolvedPath(resolved));
    if (const std::shared_ptr<const char> bytes = opened ? opened->GetBuffer() : nullptr) {
      image["path"] = written.ends_with(']') ? pxr::ArSplitPackageRelativePathInner(written).second : written;
      image["bytes"] = packed(std::span(bytes.get(), opened->GetSize()));
    }
  }
  return reading_.images.add(std::move(image));
}

}  // namespace kiln::usd
