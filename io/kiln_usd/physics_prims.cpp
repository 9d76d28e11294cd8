#include "io/kiln_usd/physics_prims.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usd/relationship.h>
#include <pxr/usd/usdPhysics/collisionAPI.h>
#include <pxr/usd/usdPhysics/collisionGroup.h>
#include <pxr/usd/usdPhysics/metrics.h>
#include <pxr/usd/usdShade/materialBindingAPI.h>

#include "io/kiln_usd/surfaces.h"

namespace kiln::usd {
namespace {

// Of UsdPhysics, or of an engine's own schemas.
bool is_about_physics(const std::string& name) {
  const std::string lower = pxr::TfStringToLower(name);
  for (const char* start : {"physics", "physx", "newton", "mjc"}) {
    if (lower.starts_with(start)) return true;
  }
  return lower.find(":physics:") != std::string::npos;
}

// Unlike GetAppliedSchemas, this has those that this OpenUSD does not know.
Json physics_schemas_of(const pxr::UsdPrim& prim) {
  Json schemas = Json::array();
  for (const pxr::TfToken& schema : prim.GetPrimTypeInfo().GetAppliedAPISchemas()) {
    if (is_about_physics(schema.GetString())) schemas.push_back(schema.GetString());
  }
  return schemas;
}

// Null for any other type than these.
Json plain_value_of(const pxr::UsdAttribute& attribute, double time) {
  pxr::VtValue value;
  if (!attribute.Get(&value, time)) return nullptr;
  if (value.IsHolding<bool>()) return value.UncheckedGet<bool>();
  if (value.IsHolding<pxr::TfToken>() || value.IsHolding<std::string>()) return pxr::TfStringify(value);
  if (value.IsHolding<pxr::GfQuatf>()) value = pxr::GfQuatd(value.UncheckedGet<pxr::GfQuatf>());
  if (value.IsHolding<pxr::GfQuatd>()) {
    const pxr::GfQuatd turn = value.UncheckedGet<pxr::GfQuatd>();
    return {turn.GetImaginary()[0], turn.GetImaginary()[1], turn.GetImaginary()[2], turn.GetReal()};
  }
  if (value.CanCast<pxr::GfVec3d>()) {
    const pxr::GfVec3d vector = value.Cast<pxr::GfVec3d>().UncheckedGet<pxr::GfVec3d>();
    return {vector[0], vector[1], vector[2]};
  }
  if (value.IsHolding<float>()) return value.UncheckedGet<float>();  // a cast would refuse infinity
  return value.Cast<double>().IsEmpty() ? Json() : Json(value.UncheckedGet<double>());
}

void add_properties(const pxr::UsdPrim& prim, double time, Json& entry) {
  Json& values = entry["values"] = Json::object();
  Json& animated = entry["animated"] = Json::array();
  for (const pxr::UsdProperty& property : prim.GetAuthoredProperties(is_about_physics)) {
    const std::string& name = property.GetName().GetString();
    if (const auto attribute = property.As<pxr::UsdAttribute>()) {
      if (attribute.HasAuthoredValue()) values[name] = plain_value_of(attribute, time);
      if (attribute.ValueMightBeTimeVarying()) animated.push_back(name);
    } else if (pxr::SdfPathVector targets; property.As<pxr::UsdRelationship>().GetForwardedTargets(&targets)) {
      Json& paths = values[name] = Json::array();
      for (const pxr::SdfPath& target : targets) paths.push_back(target.GetAsString());
    }
  }
}

class CollisionGroups {
 public:
  explicit CollisionGroups(const pxr::UsdStageRefPtr& stage)
      : table_(pxr::UsdPhysicsCollisionGroup::ComputeCollisionGroupTable(*stage)) {
    for (const pxr::SdfPath& path : table_.GetCollisionGroups())
      members_.push_back(
          pxr::UsdPhysicsCollisionGroup::Get(stage, path).GetCollidersCollectionAPI().ComputeMembershipQuery());
  }

  Json of(const pxr::UsdPrim& collider) const {
    Json groups = Json::array();
    for (std::size_t group = 0; group < members_.size(); ++group) {
      if (members_[group].IsPathIncluded(collider.GetPath())) groups.push_back(group);
    }
    return groups;
  }

  Json passing_pairs() const {
    Json pairs = Json::array();
    for (unsigned a = 0; a < members_.size(); ++a) {
      for (unsigned b = a; b < members_.size(); ++b) {
        if (!table_.IsCollisionEnabled(a, b)) pairs.push_back({a, b});
      }
    }
    return pairs;
  }

 private:
  pxr::UsdPhysicsCollisionGroup::CollisionGroupTable table_;
  std::vector<pxr::UsdCollectionMembershipQuery> members_;
};

}  // namespace

Json physics_of(Reading& reading) {
  const pxr::UsdStageRefPtr& stage = reading.stage;
  std::optional<CollisionGroups> groups;
  Json prims = Json::array();
  for (const pxr::UsdPrim& prim : stage->Traverse(pxr::UsdTraverseInstanceProxies())) {
    Json schemas = physics_schemas_of(prim);
    const std::string& type = prim.GetTypeName().GetString();
    if (schemas.empty() && !is_about_physics(type)) continue;
    if (!groups) groups.emplace(stage);
    Json entry{{"path", prim.GetPath().GetAsString()}, {"type", type}, {"schemas", std::move(schemas)}};
    add_properties(prim, reading.start, entry);
    if (prim.HasAPI<pxr::UsdPhysicsCollisionAPI>()) {
      const pxr::UsdShadeMaterial material =
          pxr::UsdShadeMaterialBindingAPI(prim).ComputeBoundMaterial(pxr::TfToken("physics"));
      entry["material"] = material ? material.GetPath().GetAsString() : "";
      entry["groups"] = groups->of(prim);
      entry["shape"] = implicit_shape_of(prim, reading);
    }
    prims.push_back(std::move(entry));
  }
  if (!groups) return nullptr;
  return {{"prims", std::move(prims)},
          {"passing_groups", groups->passing_pairs()},
          {"kilograms", pxr::UsdPhysicsGetStageKilogramsPerUnit(stage)},
          {"fps",
           stage->GetRootLayer()->HasFramesPerSecond() ? stage->GetFramesPerSecond() : stage->GetTimeCodesPerSecond()},
          {"seconds", stage->HasAuthoredTimeCodeRange() ? reading.seconds(stage->GetEndTimeCode()) : 0}};
}

}  // namespace kiln::usd
