#include "io/kiln_usd/hierarchy.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/gprim.h>
#include <pxr/usd/usdGeom/subset.h>
#include <pxr/usd/usdPhysics/collisionAPI.h>
#include <pxr/usd/usdShade/nodeGraph.h>
#include <pxr/usd/usdShade/shader.h>

#include "io/kiln_usd/instancer.h"
#include "io/kiln_usd/skeletons.h"
#include "io/kiln_usd/surfaces.h"
#include "io/kiln_usd/xform_ops.h"
#include "io/usd/protocol.h"

namespace kiln::usd {
namespace {

constexpr std::size_t kDeepestPrims = 1000;

// Not the usual one, since prototypes are often kept under an `over` or a `class`.
pxr::Usd_PrimFlagsPredicate defined_prims() {
  return pxr::UsdTraverseInstanceProxies(pxr::UsdPrimIsActive && pxr::UsdPrimHasDefiningSpecifier);
}

// Empty if it inherits one.
pxr::TfToken own_purpose(const pxr::UsdPrim& prim) {
  const pxr::UsdGeomImageable imageable(prim);
  if (!imageable || !imageable.GetPurposeAttr().HasAuthoredValue()) return {};
  return value_of<pxr::TfToken>(imageable.GetPurposeAttr(), pxr::UsdTimeCode::Default());
}

// The user's own text and numbers. Blender writes its custom properties as userProperties.
Json extras_of(const pxr::UsdPrim& prim) {
  Json extras = Json::object();
  const auto add = [&](const std::string& name, const pxr::VtValue& value) {
    if (value.IsHolding<std::string>() || value.IsHolding<pxr::TfToken>() || value.CanCast<double>())
      extras[name] = pxr::TfStringify(value);
  };
  if (prim.HasAuthoredCustomData()) {
    for (const auto& [name, value] : prim.GetCustomData()) add(name, value);
  }
  for (const pxr::UsdProperty& property : prim.GetAuthoredPropertiesInNamespace("userProperties")) {
    pxr::VtValue value;
    if (property.Is<pxr::UsdAttribute>() && property.As<pxr::UsdAttribute>().Get(&value))
      add(property.GetBaseName().GetString(), value);
  }
  return extras;
}

class StageWalk {
 public:
  explicit StageWalk(Reading& reading) : reading_(reading), surfaces_(reading), skeletons_(reading, nodes_) {}

  Json read() {
    nodes_.push_back({{"name", ""}, {"path", "/"}});
    visit_children(reading_.stage->GetPseudoRoot(), {});
    return std::move(nodes_);
  }

 private:
  // What a prim hands down.
  struct Place {
    std::size_t node = 0, depth = 0;
    std::size_t world = 0;  // the node that resetXformStack goes back to
    std::string path;
    Visibility visibility;
    pxr::TfToken purpose = pxr::UsdGeomTokens->default_;
  };

  Json& add_node(const std::string& name, Place& place) {
    if (nodes_.size() >= kMostUsdNodes) {
      throw BadInput("with their instances, its prims pass the limit of " + std::to_string(kMostUsdNodes) + " at " +
                     place.path + "; deactivate some in a layer above it");
    }
    if (++place.depth >= kDeepestPrims)
      throw BadInput("its prims are nested deeper than the limit of " + std::to_string(kDeepestPrims) +
                     "; flatten them");
    nodes_.push_back({{"name", name}, {"path", place.path}, {"parent", place.node}});
    place.node = nodes_.size() - 1;
    Json& node = nodes_.back();
    if (place.visibility.from > reading_.start) node["appears"] = reading_.seconds(place.visibility.from);
    if (place.visibility.until < Visibility::kEver) node["vanishes"] = reading_.seconds(place.visibility.until);
    return node;
  }

  void visit_children(const pxr::UsdPrim& prim, const Place& place) {
    for (const pxr::UsdPrim& child : prim.GetFilteredChildren(defined_prims())) {
      if (child.GetSpecifier() != pxr::SdfSpecifierClass) visit(child, place);
    }
  }

  void visit(const pxr::UsdPrim& prim, Place place) {
    if (prim.IsA<pxr::UsdShadeNodeGraph>() || prim.IsA<pxr::UsdShadeShader>() || prim.IsA<pxr::UsdGeomSubset>()) return;
    place.path += "/" + prim.GetName().GetString();
    inherit(prim, place);
    bool resets = false;
    Json operations = Json::array();
    if (const pxr::UsdGeomXformable xformable(prim); xformable)
      operations = operations_of(xformable.GetOrderedXformOps(&resets), reading_);
    if (resets) place.node = place.world;
    Json& node = add_node(prim.GetName().GetString(), place);
    node["operations"] = std::move(operations);
    node["extras"] = extras_of(prim);
    if (prim.IsInstance()) node["kind"] = "instance";
    if (prim.IsA<pxr::UsdGeomGprim>()) add_surface(prim, place);
    if (!prim.GetTypeName().IsEmpty() && prim.GetPrimTypeInfo().GetSchemaType().IsUnknown())
      reading_.note(prim, "left out, as this OpenUSD does not know the type " + prim.GetTypeName().GetString());

    if (prim.IsA<pxr::UsdGeomPointInstancer>()) return add_points(pxr::UsdGeomPointInstancer(prim), place);
    skeletons_.enter(prim, place.node);
    visit_children(prim, place);
    skeletons_.leave(prim);
  }

  void inherit(const pxr::UsdPrim& prim, Place& place) {
    place.visibility = place.visibility.within(own_visibility(prim, reading_));
    if (const pxr::TfToken purpose = own_purpose(prim); !purpose.IsEmpty()) place.purpose = purpose;
  }

  // Whether the asset that a render or a proxy prim is part of also has the other.
  bool has_counterpart(pxr::UsdPrim prim) {
    while (!prim.IsPseudoRoot() && own_purpose(prim).IsEmpty()) prim = prim.GetParent();
    if (prim.IsPseudoRoot()) return false;
    const auto [entry, is_new] = has_wanted_purpose_.try_emplace(shared_path(prim.GetParent()));
    if (is_new) {
      const pxr::UsdPrimRange below(prim.GetParent(), defined_prims());
      entry->second = std::any_of(below.begin(), below.end(),
                                  [&](const pxr::UsdPrim& each) { return own_purpose(each) == reading_.purpose; });
    }
    return entry->second;
  }

  void add_surface(const pxr::UsdPrim& prim, const Place& place) {
    const bool is_visible = place.visibility.is_ever_shown(reading_.start);
    const bool is_wanted = place.purpose == pxr::UsdGeomTokens->default_ || place.purpose == reading_.purpose;
    const bool is_shown = is_visible && is_wanted;
    if (!is_shown && !prim.HasAPI<pxr::UsdPhysicsCollisionAPI>()) {
      if (!is_visible) {
        reading_.note(prim, "left out, as it is invisible");
      } else if (place.purpose == pxr::UsdGeomTokens->guide || !has_counterpart(prim)) {
        reading_.note(prim, "left out, as its purpose is " + place.purpose.GetString());
      }
    } else if (const std::optional<std::size_t> surface = surfaces_.find(pxr::UsdGeomGprim(prim))) {
      nodes_[place.node][is_shown ? "surface" : "hidden_surface"] = *surface;
    }
  }

  void add_points(const pxr::UsdGeomPointInstancer& instancer, const Place& place) {
    const pxr::UsdPrim prim = instancer.GetPrim();
    if (!open_instancers_.insert(prim.GetPath()).second)
      throw BadInput(prim.GetPath().GetAsString() + " is inside one of its own prototypes; mend its prototypes");
    InstancerPoints points = points_of(instancer, reading_);
    nodes_[place.node]["kind"] = points.change ? "changing_instancer" : "instancer";
    for (InstancerPoint& point : points.items) {
      const std::string id = std::to_string(point.id);
      Place own = place;
      own.path += "[" + id + "]";
      own.visibility = place.visibility.within(point.visibility);
      Json& node = add_node(prim.GetName().GetString() + "_" + id, own);
      node["kind"] = "point";
      node["id"] = point.id;
      node["operations"] = std::move(point.operations);
      own.world = own.node;
      if (!point.visibility.is_ever_shown(reading_.start)) {
        reading_.note(prim, "its invisible and inactive points are left out");
      } else if (point.prototype.IsActive()) {
        visit(point.prototype, own);
      }
    }
    open_instancers_.erase(prim.GetPath());
  }

  Reading& reading_;
  Json nodes_ = Json::array();
  Surfaces surfaces_;
  Skeletons skeletons_;
  std::set<pxr::SdfPath> open_instancers_;
  std::map<pxr::SdfPath, bool> has_wanted_purpose_;  // anywhere below the prim
};

}  // namespace

Json nodes_of(Reading& reading) { return StageWalk(reading).read(); }

}  // namespace kiln::usd
