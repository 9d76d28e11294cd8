#include "io/kiln_usd/visibility.h"

#include <pxr/usd/usdGeom/imageable.h>

namespace kiln::usd {

Visibility visibility_from(const std::vector<double>& time_codes, const std::vector<bool>& shown,
                           const pxr::UsdPrim& prim, Reading& reading) {
  const auto first = std::find(shown.begin(), shown.end(), true);
  if (first == shown.end()) return {Visibility::kEver, -Visibility::kEver};
  const auto end = std::find(shown.rbegin(), shown.rend(), true).base();
  if (std::find(first, end, false) != end)
    reading.note(prim, "hidden for a while, but a body is present from its first showing to its last");
  return {first == shown.begin() ? -Visibility::kEver : time_codes[first - shown.begin()],
          end == shown.end() ? Visibility::kEver : time_codes[end - shown.begin()]};
}

Visibility own_visibility(const pxr::UsdPrim& prim, Reading& reading) {
  const pxr::UsdGeomImageable imageable(prim);
  if (!imageable) return {};
  const pxr::UsdAttribute attribute = imageable.GetVisibilityAttr();
  std::vector<double> times = reading.time_codes_of(attribute);
  if (times.empty()) times = {reading.start};
  std::vector<bool> shown;
  shown.reserve(times.size());
  for (const double time : times)
    shown.push_back(value_of<pxr::TfToken>(attribute, time) != pxr::UsdGeomTokens->invisible);
  return visibility_from(times, shown, prim, reading);
}

}  // namespace kiln::usd
