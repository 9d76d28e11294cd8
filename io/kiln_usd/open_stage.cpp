#include "io/kiln_usd/open_stage.h"

#include <pxr/usd/ar/packageUtils.h>
#include <pxr/usd/pcp/errors.h>
#include <pxr/usd/sdf/fileFormat.h>
#include <pxr/usd/sdf/layer.h>
#include <pxr/usd/usd/editContext.h>
#include <pxr/usd/usd/variantSets.h>

namespace kiln::usd {
namespace {

struct Selection {
  std::string text;
  pxr::SdfPath prim;
  std::string set, variant;
};

// With no path, it is of the default prim.
Selection selection_in(const std::string& text, const pxr::UsdStageRefPtr& stage) {
  const bool is_bare = text.starts_with('{');
  if (is_bare && !stage->GetDefaultPrim())
    throw BadInput("the variant " + text + " names no prim, and there is no default prim; put a path before it");
  const std::string whole = (is_bare ? stage->GetDefaultPrim().GetPath().GetAsString() : "") + text;
  const pxr::SdfPath path = pxr::SdfPath::IsValidPathString(whole) ? pxr::SdfPath(whole) : pxr::SdfPath();
  if (!path.IsAbsolutePath() || !path.IsPrimVariantSelectionPath() ||
      path.GetParentPath().ContainsPrimVariantSelection())
    throw BadInput("\"" + text + "\" does not choose a variant; write one such as /Set/chair{style=tall}");
  const auto [set, variant] = path.GetVariantSelection();
  return {path.GetAsString(), path.GetPrimPath(), set, variant};
}

std::string offer(const std::vector<std::string>& names) {
  return names.empty() ? "it has none" : "use one of: " + pxr::TfStringJoin(names, ", ");
}

void choose(const Selection& chosen, const pxr::UsdStageRefPtr& stage) {
  const std::string start = "cannot choose " + chosen.text + ": ";
  const pxr::UsdPrim prim = stage->GetPrimAtPath(chosen.prim);
  if (!prim) throw BadInput(start + "there is no such prim; usdtree --flatten lists them");
  if (prim.IsInstanceProxy())
    throw BadInput(start + "the prim is inside an instance; set instanceable = false on that instance");
  if (!prim.GetVariantSets().HasVariantSet(chosen.set))
    throw BadInput(start + "the prim has no such variant set; " + offer(prim.GetVariantSets().GetNames()));
  pxr::UsdVariantSet set = prim.GetVariantSet(chosen.set);
  if (!set.HasAuthoredVariant(chosen.variant))
    throw BadInput(start + "the set has no such variant; " + offer(set.GetVariantNames()));
  const pxr::UsdEditContext in_memory(stage, stage->GetSessionLayer());
  set.SetVariantSelection(chosen.variant);
}

// Many builds of OpenUSD cannot read MaterialX, and such a file holds nothing that collides.
bool is_of_materials(const pxr::PcpErrorBasePtr& error) {
  const auto unread = std::dynamic_pointer_cast<pxr::PcpErrorInvalidAssetPath>(error);
  return unread && unread->assetPath.ends_with(".mtlx") && !pxr::SdfFileFormat::FindByExtension("mtlx");
}

void check_composition(OpenStage& opened) {
  std::set<std::string> faults;
  for (const pxr::PcpErrorBasePtr& error : opened.stage->GetCompositionErrors()) {
    if (is_of_materials(error)) {
      opened.unread_materials.push_back(error->rootSite.path);
    } else {
      faults.insert(pxr::TfStringTrim(error->ToString()));
    }
  }
  if (faults.empty()) return;
  const std::string more = faults.size() > 1 ? " (and " + std::to_string(faults.size() - 1) + " more)" : "";
  throw BadInput(
      "the stage does not compose; restore what is missing, or remove what refers to it: " + *faults.begin() + more);
}

}  // namespace

OpenStage open_stage(const std::string& file, std::span<const std::string> variants) {
  const pxr::TfErrorMark errors;
  OpenStage opened{pxr::UsdStage::Open(file, pxr::UsdStage::LoadAll)};
  if (!opened.stage) {
    refuse_if_any(errors, "OpenUSD cannot read it");
    throw BadInput("OpenUSD cannot read it; export it again");
  }
  std::vector<Selection> selections;
  selections.reserve(variants.size());
  for (const std::string& text : variants) selections.push_back(selection_in(text, opened.stage));
  // A variant may bring in the prims below it.
  std::stable_sort(selections.begin(), selections.end(), [](const auto& a, const auto& b) { return a.prim < b.prim; });
  for (const Selection& selection : selections) {
    choose(selection, opened.stage);
    opened.variants.push_back(selection.text);
  }
  check_composition(opened);
  errors.Clear();  // any that are left were in variants that are no longer chosen
  return opened;
}

std::set<std::string> files_of(const pxr::UsdStageRefPtr& stage) {
  std::set<std::string> files;
  for (const pxr::SdfLayerHandle& layer : stage->GetUsedLayers()) {
    if (!layer->IsAnonymous()) files.insert(pxr::ArSplitPackageRelativePathOuter(layer->GetRealPath()).first);
  }
  return files;
}

}  // namespace kiln::usd
