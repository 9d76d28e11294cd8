#include "io/kiln_usd/reading.h"

#include <pxr/usd/usdGeom/metrics.h>

namespace kiln::usd {

void refuse_if_any(const pxr::TfErrorMark& errors, const std::string& what) {
  if (errors.IsClean()) return;
  // The first seldom has the place, and the last seldom has the cause.
  std::vector<std::string> causes;
  for (const pxr::TfError& error : errors) causes.push_back(pxr::TfStringTrim(error.GetCommentary()));
  errors.Clear();
  throw BadInput(what + "; mend it, or export it again: " + pxr::TfStringJoin(causes, "; "));
}

std::size_t Table::add(Json item) {
  const std::size_t hash = std::hash<Json>()(item);
  for (auto [known, end] = by_hash_.equal_range(hash); known != end; ++known) {
    if (items_[known->second] == item) return known->second;
  }
  items_.push_back(std::move(item));
  return by_hash_.emplace(hash, items_.size() - 1)->second;
}

Reading::Reading(const pxr::UsdStageRefPtr& opened, const pxr::TfToken& wanted)
    : stage(opened), purpose(wanted), start(opened->GetStartTimeCode()) {
  const double rate = stage->GetTimeCodesPerSecond();
  if (!(rate > 0) || !std::isfinite(rate + start))
    throw BadInput("its timeCodesPerSecond or startTimeCode makes no sense; mend it");
}

Json Reading::packed_seconds(std::vector<double> time_codes) const {
  for (double& time : time_codes) time = seconds(time);
  return packed(time_codes);
}

std::vector<double> Reading::time_codes_of(const pxr::UsdAttribute& attribute) {
  constexpr double kSplineStep = 0.25, kLongestRange = 1e6;  // time codes
  std::vector<double> times;
  if (!attribute || !attribute.ValueMightBeTimeVarying()) return times;
  attribute.GetTimeSamples(&times);
  if (times.size() > 1) return times;
  if (!times.empty()) return {};
  // A spline has no samples of its own.
  const double range = stage->GetEndTimeCode() - start;
  if (range > 0 && range < kLongestRange) {
    for (int step = 0; step * kSplineStep <= range; ++step) times.push_back(start + step * kSplineStep);
  } else {
    note(attribute.GetPrim(), "its spline is not played; give the stage a startTimeCode and an endTimeCode");
  }
  return times;
}

void Reading::move_tables_to(Json& reply) {
  reply["meshes"] = meshes.take();
  reply["materials"] = materials.take();
  reply["images"] = images.take();
  reply["surfaces"] = surfaces.take();
  reply["notes"] = notes_;
}

Json conventions_of(Reading& reading) {
  const pxr::UsdStageRefPtr& stage = reading.stage;
  const double metres = pxr::UsdGeomGetStageMetersPerUnit(stage);
  if (!(metres > 0) || !std::isfinite(metres)) throw BadInput("its metersPerUnit must be a number above 0; mend it");
  Json reply{{"metres", metres}, {"up", pxr::UsdGeomGetStageUpAxis(stage).GetString()}};
  if (stage->GetRootLayer()->HasStartTimeCode()) reply["start"] = -reading.seconds(0);
  return reply;
}

pxr::SdfPath shared_path(const pxr::UsdPrim& prim) {
  return (prim.IsInstanceProxy() ? prim.GetPrimInPrototype() : prim).GetPath();
}

std::vector<double> united(const std::vector<double>& rising, const std::vector<double>& others) {
  std::vector<double> all;
  std::set_union(rising.begin(), rising.end(), others.begin(), others.end(), std::back_inserter(all));
  return all;
}

}  // namespace kiln::usd
