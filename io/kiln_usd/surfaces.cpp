#include "io/kiln_usd/surfaces.h"

#include <pxr/usd/usdGeom/mesh.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>
#include <pxr/usd/usdGeom/subset.h>

namespace kiln::usd {
namespace {

constexpr double kMostPointsInSamples = 2e8;  // as kiln holds at most

// Null if it has no values of the type.
template <class Array>
Json primvar_json(const pxr::UsdGeomPrimvar& primvar, double time) {
  const Array values = primvar ? value_of<Array>(primvar.GetAttr(), time) : Array();
  if (values.empty()) return nullptr;
  Json json{{"name", primvar.GetPrimvarName().GetString()},
            {"interpolation", primvar.GetInterpolation().GetString()},
            {"values", packed(values)}};
  if (pxr::VtIntArray indices; primvar.GetIndices(&indices, time)) json["indices"] = packed(indices);
  return json;
}

// A surface that is subdivided makes its own.
Json normals_of(const pxr::UsdGeomMesh& mesh, double time) {
  if (value_of<pxr::TfToken>(mesh.GetSubdivisionSchemeAttr(), time) != pxr::UsdGeomTokens->none) return nullptr;
  Json normals =
      primvar_json<pxr::VtVec3fArray>(pxr::UsdGeomPrimvarsAPI(mesh).GetPrimvar(pxr::UsdGeomTokens->normals), time);
  const auto values = value_of<pxr::VtVec3fArray>(mesh.GetNormalsAttr(), time);
  if (!normals.is_null() || values.empty()) return normals;
  return {
      {"name", "normals"}, {"interpolation", mesh.GetNormalsInterpolation().GetString()}, {"values", packed(values)}};
}

// "st" comes first, and then the rest by name.
Json uv_sets_of(const pxr::UsdGeomMesh& mesh, double time) {
  std::map<std::pair<bool, std::string>, Json> sorted;
  for (const pxr::UsdGeomPrimvar& primvar : pxr::UsdGeomPrimvarsAPI(mesh).GetPrimvarsWithAuthoredValues()) {
    const std::string& name = primvar.GetPrimvarName().GetString();
    Json set = primvar_json<pxr::VtVec2fArray>(primvar, time);
    if (!set.is_null()) sorted[{name != "st", name}] = std::move(set);
  }
  Json sets = Json::array();
  for (auto& [name, set] : sorted) sets.push_back(std::move(set));
  return sets;
}

// Null if the points do not move, or cannot be followed.
Json moving_points(const pxr::UsdGeomMesh& mesh, const pxr::VtVec3fArray& rest, Reading& reading) {
  const std::vector<double> times = reading.time_codes_of(mesh.GetPointsAttr());
  if (1.0 * times.size() * rest.size() > kMostPointsInSamples) {
    reading.note(mesh.GetPrim(), "held still, as its animation is too large to hold; use a lighter mesh");
    return nullptr;
  }
  const auto corners = value_of<pxr::VtIntArray>(mesh.GetFaceVertexIndicesAttr(), reading.start);
  const bool may_change_faces = mesh.GetFaceVertexIndicesAttr().ValueMightBeTimeVarying();
  Json samples = Json::array();
  bool moves = false;
  for (const double time : times) {
    const auto points = value_of<pxr::VtVec3fArray>(mesh.GetPointsAttr(), time);
    if (points.size() != rest.size() ||
        (may_change_faces && value_of<pxr::VtIntArray>(mesh.GetFaceVertexIndicesAttr(), time) != corners)) {
      reading.note(mesh.GetPrim(), "held still, as its faces change; a deforming mesh must keep its points and faces");
      return nullptr;
    }
    moves |= points != rest;
    samples.push_back(packed(points));
  }
  if (!moves) return nullptr;
  return {{"times", reading.packed_seconds(times)}, {"points", std::move(samples)}};
}

Json polygons_of(const pxr::UsdGeomMesh& mesh, Reading& reading) {
  const double time = reading.start;
  const auto points = value_of<pxr::VtVec3fArray>(mesh.GetPointsAttr(), time);
  const auto sizes = value_of<pxr::VtIntArray>(mesh.GetFaceVertexCountsAttr(), time);
  if (points.empty() || sizes.empty()) return nullptr;
  return {{"type", "Mesh"},
          {"points", packed(points)},
          {"face_sizes", packed(sizes)},
          {"corners", packed(value_of<pxr::VtIntArray>(mesh.GetFaceVertexIndicesAttr(), time))},
          {"holes", packed(value_of<pxr::VtIntArray>(mesh.GetHoleIndicesAttr(), time))},
          {"left_handed", value_of<pxr::TfToken>(mesh.GetOrientationAttr(), time) == pxr::UsdGeomTokens->leftHanded},
          {"normals", normals_of(mesh, time)},
          {"uv_sets", uv_sets_of(mesh, time)},
          {"samples", moving_points(mesh, points, reading)}};
}

}  // namespace

Json implicit_shape_of(const pxr::UsdPrim& prim, Reading& reading) {
  static const std::set<std::string> kTypes{"Cube", "Sphere", "Cylinder", "Capsule", "Cone", "Plane"};
  const std::string& family = prim.GetPrimTypeInfo().GetSchemaTypeName().GetString();
  const std::string type = family.substr(0, family.find('_'));  // Cylinder_1 is a later version of Cylinder
  if (!kTypes.contains(type)) return nullptr;
  const auto attribute = [&](const char* name) {
    const pxr::TfToken token(name);
    return prim.GetPrimDefinition().GetPropertyDefinition(token) ? prim.GetAttribute(token) : pxr::UsdAttribute();
  };
  Json shape{{"type", type}, {"axis", value_of(attribute("axis"), reading.start, pxr::UsdGeomTokens->z).GetString()}};
  for (const char* name : {"size", "radius", "radiusBottom", "radiusTop", "height", "width", "length"}) {
    if (!attribute(name)) continue;
    shape[name] = value_of<double>(attribute(name), reading.start);
    if (attribute(name).ValueMightBeTimeVarying())
      reading.note(prim, "it keeps its first size; animate its scale instead");
  }
  return shape;
}

std::optional<std::size_t> Surfaces::mesh_of(const pxr::UsdPrim& prim) {
  const auto [entry, is_new] = meshes_.try_emplace(shared_path(prim));
  if (!is_new) return entry->second;
  Json mesh =
      prim.IsA<pxr::UsdGeomMesh>() ? polygons_of(pxr::UsdGeomMesh(prim), reading_) : implicit_shape_of(prim, reading_);
  if (!mesh.is_null()) entry->second = reading_.meshes.add(std::move(mesh));
  return entry->second;
}

Json Surfaces::surface_of(const pxr::UsdGeomGprim& gprim, std::size_t mesh) {
  const double time = reading_.start;
  Json subsets = Json::array();
  for (const pxr::UsdGeomSubset& subset : pxr::UsdShadeMaterialBindingAPI(gprim).GetMaterialBindSubsets()) {
    if (value_of<pxr::TfToken>(subset.GetElementTypeAttr(), time) != pxr::UsdGeomTokens->face) continue;
    subsets.push_back({{"material", materials_.bound_to(subset.GetPrim())},
                       {"faces", packed(value_of<pxr::VtIntArray>(subset.GetIndicesAttr(), time))}});
  }
  const pxr::UsdGeomPrimvarsAPI primvars(gprim);
  const auto inherited = [&](const char* name) { return primvars.FindPrimvarWithInheritance(pxr::TfToken(name)); };
  return {{"mesh", mesh},
          {"material", materials_.bound_to(gprim.GetPrim())},
          {"subsets", std::move(subsets)},
          {"colours", primvar_json<pxr::VtVec3fArray>(inherited("displayColor"), time)},
          {"opacities", primvar_json<pxr::VtFloatArray>(inherited("displayOpacity"), time)},
          {"two_sided", value_of<bool>(gprim.GetDoubleSidedAttr(), time)}};
}

std::optional<std::size_t> Surfaces::find(const pxr::UsdGeomGprim& gprim) {
  const pxr::UsdPrim prim = gprim.GetPrim();
  const std::optional<std::size_t> mesh = mesh_of(prim);
  if (!mesh) {
    reading_.note(prim, "left out, as only faces collide, and this " + prim.GetTypeName().GetString() + " has none");
    return {};
  }
  const auto [entry, is_new] = surfaces_.try_emplace(prim.GetPath());
  if (is_new) entry->second = reading_.surfaces.add(surface_of(gprim, *mesh));
  return entry->second;
}

}  // namespace kiln::usd
