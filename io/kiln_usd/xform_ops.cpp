#include "io/kiln_usd/xform_ops.h"

#include <pxr/base/gf/quatf.h>
#include <pxr/base/gf/quath.h>

namespace kiln::usd {
namespace {

template <class Given, class Wide>
bool add_if_held(const pxr::VtValue& value, Operation& operation) {
  if (value.IsHolding<Given>()) operation.add(Wide(value.UncheckedGet<Given>()));
  return value.IsHolding<Given>();
}

template <class Wide, class... Narrow>
bool add_any_of(const pxr::VtValue& value, Operation& operation) {
  return add_if_held<Wide, Wide>(value, operation) || (add_if_held<Narrow, Wide>(value, operation) || ...);
}

bool add_value(const pxr::VtValue& value, Operation& operation) {
  return add_any_of<pxr::GfVec3d, pxr::GfVec3f, pxr::GfVec3h>(value, operation) ||
         add_any_of<pxr::GfQuatd, pxr::GfQuatf, pxr::GfQuath>(value, operation) ||
         add_any_of<double, float, pxr::GfHalf>(value, operation) || add_any_of<pxr::GfMatrix4d>(value, operation);
}

}  // namespace

void Operation::add(const pxr::GfQuatd& rotation) {
  add(rotation.GetImaginary());
  add(rotation.GetReal());
}

Json Operation::json(const std::vector<double>& time_codes, const Reading& reading) const {
  const std::size_t width = values_.size() / time_codes.size();
  if (std::equal(values_.begin() + static_cast<std::ptrdiff_t>(width), values_.end(), values_.begin()))
    return {{"type", type_}, {"values", packed(std::span(values_).first(width))}};
  return {{"type", type_}, {"values", packed(values_)}, {"times", reading.packed_seconds(time_codes)}};
}

Json operations_of(const std::vector<pxr::UsdGeomXformOp>& operations, Reading& reading) {
  Json all = Json::array();
  for (const pxr::UsdGeomXformOp& given : operations) {
    std::vector<double> times = reading.time_codes_of(given.GetAttr()), held;
    if (times.empty()) times = {reading.start};
    Operation operation(pxr::UsdGeomXformOp::GetOpTypeToken(given.GetOpType()).GetString());
    for (const double time : times) {
      pxr::VtValue value;
      if (given.GetAttr().Get(&value, time) && add_value(value, operation)) held.push_back(time);
    }
    if (held.empty()) continue;
    all.push_back(operation.json(held, reading));
    if (given.IsInverseOp()) all.back()["inverse"] = true;
  }
  return all;
}

}  // namespace kiln::usd
