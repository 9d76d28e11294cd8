#include "io/kiln_usd/instancer.h"

#include <numeric>

#include "io/kiln_usd/xform_ops.h"
#include "io/usd/protocol.h"

namespace kiln::usd {
namespace {

constexpr double kMostPointSamples = 5e7;  // 4 GB

// An instancer's arrays at one time. Those that it lacks are filled in.
struct InstancerSample {
  InstancerSample(const pxr::UsdGeomPointInstancer& instancer, double time)
      : prototypes(value_of<pxr::VtIntArray>(instancer.GetProtoIndicesAttr(), time)),
        ids(value_of<pxr::VtInt64Array>(instancer.GetIdsAttr(), time)),
        positions(value_of<pxr::VtVec3fArray>(instancer.GetPositionsAttr(), time)),
        scales(value_of<pxr::VtVec3fArray>(instancer.GetScalesAttr(), time)),
        rotations(value_of<pxr::VtQuatfArray>(instancer.GetOrientationsfAttr(), time)) {
    const std::size_t count = prototypes.size();
    if (rotations.empty()) {
      for (const pxr::GfQuath& half : value_of<pxr::VtQuathArray>(instancer.GetOrientationsAttr(), time))
        rotations.push_back(pxr::GfQuatf(half));
    }
    if (rotations.empty()) rotations.assign(count, pxr::GfQuatf::GetIdentity());
    if (scales.empty()) scales.assign(count, pxr::GfVec3f(1));
    if (ids.empty()) {
      ids.resize(count);
      std::iota(ids.begin(), ids.end(), 0);
    }
    if (ids.size() != count || positions.size() != count || scales.size() != count || rotations.size() != count) {
      throw BadInput(instancer.GetPath().GetAsString() + " has " + std::to_string(count) +
                     " protoIndices at time code " + pxr::TfStringify(time) +
                     ", but not as many ids, positions, orientations or scales; mend them");
    }
    shown = instancer.ComputeMaskAtTime(time, &ids);
    if (shown.empty()) shown.assign(count, true);
  }

  pxr::VtIntArray prototypes;
  pxr::VtInt64Array ids;
  pxr::VtVec3fArray positions, scales;
  pxr::VtQuatfArray rotations;
  std::vector<bool> shown;
};

struct InstanceHistory {
  std::int64_t id = 0;
  int prototype = 0;
  std::vector<bool> shown;  // at each of the instancer's times
  std::vector<double> times;
  Operation translate{"translate"}, orient{"orient"}, scale{"scale"};
};

std::vector<double> times_of(const pxr::UsdGeomPointInstancer& instancer, Reading& reading) {
  std::vector<double> times;
  for (const pxr::UsdAttribute& attribute :
       {instancer.GetProtoIndicesAttr(), instancer.GetIdsAttr(), instancer.GetPositionsAttr(),
        instancer.GetScalesAttr(), instancer.GetOrientationsAttr(), instancer.GetOrientationsfAttr(),
        instancer.GetInvisibleIdsAttr()})
    times = united(times, reading.time_codes_of(attribute));
  return times.empty() ? std::vector{reading.start} : times;
}

pxr::UsdPrim prototype_of(const pxr::UsdGeomPointInstancer& instancer, const pxr::SdfPathVector& paths, int index) {
  const bool is_listed = index >= 0 && index < std::ssize(paths);
  const pxr::UsdPrim prim = is_listed ? instancer.GetPrim().GetStage()->GetPrimAtPath(paths[index]) : pxr::UsdPrim();
  if (prim) return prim;
  throw BadInput(instancer.GetPath().GetAsString() + " uses the prototype " +
                 (is_listed ? paths[index].GetAsString() : std::to_string(index)) +
                 ", which is not there; mend its prototypes or protoIndices");
}

}  // namespace

InstancerPoints points_of(const pxr::UsdGeomPointInstancer& instancer, Reading& reading) {
  const pxr::UsdPrim prim = instancer.GetPrim();
  const std::vector<double> times = times_of(instancer, reading);
  InstancerPoints points;
  std::vector<InstanceHistory> histories;
  std::map<std::int64_t, std::size_t> by_id;
  for (std::size_t step = 0; step < times.size(); ++step) {
    const InstancerSample sample(instancer, times[step]);
    const std::size_t count = std::max(sample.ids.size(), histories.size());
    if (count > kMostUsdNodes || 1.0 * count * times.size() > kMostPointSamples)
      throw BadInput(prim.GetPath().GetAsString() + " has too many points and samples to hold; deactivate it");
    points.change |= step > 0 && sample.ids.size() != histories.size();
    for (std::size_t i = 0; i < sample.ids.size(); ++i) {
      const auto [entry, is_new] = by_id.try_emplace(sample.ids[i], histories.size());
      if (is_new) histories.push_back({sample.ids[i], sample.prototypes[i], std::vector<bool>(times.size())});
      InstanceHistory& history = histories[entry->second];
      if (!is_new && history.times.back() == times[step])
        throw BadInput(prim.GetPath().GetAsString() + " has the id " + std::to_string(history.id) +
                       " twice; mend its ids");
      if (history.prototype != sample.prototypes[i]) reading.note(prim, "its points keep their first prototypes");
      points.change |= entry->second != i;
      history.shown[step] = sample.shown[i];
      history.times.push_back(times[step]);
      history.translate.add(pxr::GfVec3d(sample.positions[i]));
      history.orient.add(pxr::GfQuatd(sample.rotations[i]));
      history.scale.add(pxr::GfVec3d(sample.scales[i]));
    }
  }
  pxr::SdfPathVector prototypes;
  instancer.GetPrototypesRel().GetForwardedTargets(&prototypes);
  for (InstanceHistory& each : histories) {
    const InstanceHistory history = std::move(each);
    Json operations = Json::array();
    for (const Operation* operation : {&history.translate, &history.orient, &history.scale})
      operations.push_back(operation->json(history.times, reading));
    InstancerPoint& point = points.items.emplace_back();
    point.id = history.id;
    point.prototype = prototype_of(instancer, prototypes, history.prototype);
    point.operations = std::move(operations);
    point.visibility = visibility_from(times, history.shown, prim, reading);
  }
  return points;
}

}  // namespace kiln::usd
