#include "io/mesh/usd/stage_surfaces.h"

namespace kiln::usd {
namespace {

float unit_share(float value) { return value > 0 ? std::min(value, 1.0F) : 0; }

}  // namespace

std::uint32_t StageSurfaces::find(std::size_t index, const std::string& prim) {
  if (const auto found = known_.find(index); found != known_.end()) return found->second;
  const Reply& surface = stage_.at("surfaces").at(index);
  const Reply& given = stage_.at("meshes").at(surface.at("mesh").get<std::size_t>());
  Polygons polygons(given);
  if (polygons.mesh.face_sizes.empty()) remarks_.add(prim, "left out, as it has no faces or no size");
  model_.points_and_lines += polygons.points_and_lines;
  add_normals_and_uvs(given, polygons, prim);
  add_materials(surface, polygons, prim);
  model_.surfaces.push_back({.mesh = std::make_shared<RenderMesh>(std::move(polygons.mesh)), .form = polygons.form});
  return known_[index] = model_.surfaces.size() - 1;
}

template <class T>
Primvar<T> StageSurfaces::primvar_of(const Reply& given, const Polygons& polygons, const std::string& prim) {
  if (given.is_null()) return {};
  Primvar<T> primvar = polygons.primvar<T>(given);
  if (primvar.empty()) {
    remarks_.add(prim, "its primvar " + given.at("name").get<std::string>() +
                           " does not fit its faces, and is left out; export it again");
  }
  return primvar;
}

void StageSurfaces::add_normals_and_uvs(const Reply& given, Polygons& polygons, const std::string& prim) {
  RenderMesh& mesh = polygons.mesh;
  if (given.contains("normals")) mesh.normals = primvar_of<Float3>(given.at("normals"), polygons, prim);
  for (Float3& normal : mesh.normals.values)
    normal = is_finite(to_vec3(normal)) ? to_floats(normalized_or(to_vec3(normal), {})) : Float3{};
  for (const Reply& set : member(given, "uv_sets")) {
    Primvar<Float2> uvs = primvar_of<Float2>(set, polygons, prim);
    for (Float2& uv : uvs.values) uv = std::isfinite(uv[0] + uv[1]) ? uv : Float2{};
    if (!uvs.empty()) mesh.uv_sets.push_back({set.at("name"), std::move(uvs)});
  }
}

Primvar<Rgba> StageSurfaces::colours_of(const Reply& surface, const Polygons& polygons, const std::string& prim) {
  const Primvar<Float3> colours = primvar_of<Float3>(surface.at("colours"), polygons, prim);
  if (colours.empty()) return {};
  const Primvar<float> opacities = primvar_of<float>(surface.at("opacities"), polygons, prim);
  const RenderMesh& mesh = polygons.mesh;
  return primvar_by_corner<Rgba>(mesh, [&](std::uint32_t corner) {
    const auto [red, green, blue] = mesh.at(colours, corner);
    return Rgba{unit_share(red), unit_share(green), unit_share(blue),
                opacities.empty() ? 1 : unit_share(mesh.at(opacities, corner))};
  });
}

// USD shows displayColor only where no material is bound, or where one asks for it. kiln multiplies the two.
void StageSurfaces::add_materials(const Reply& surface, Polygons& polygons, const std::string& prim) {
  std::vector<const Reply*> bound(polygons.given_face_count, &surface.at("material"));
  for (const Reply& subset : surface.at("subsets")) {
    if (subset.at("material").is_null()) continue;
    for (const std::uint32_t face : unpacked<std::uint32_t>(subset.at("faces"))) {
      if (face < bound.size()) bound[face] = &subset.at("material");
    }
  }
  RenderMesh& mesh = polygons.mesh;
  const Primvar<Rgba> colours = colours_of(surface, polygons, prim);
  const bool is_plain =
      !colours.empty() && std::ranges::count(colours.values, colours.values[0]) == std::ssize(colours.values);
  const bool two_sided = surface.at("two_sided");
  std::map<Reply, std::uint32_t> slots;
  std::vector<bool> is_coloured;  // by slot
  mesh.slots.clear();
  mesh.face_slots.clear();
  for (const std::uint32_t face : polygons.given_faces) {
    const Reply& material = *bound[face];
    const auto [slot, is_new] = slots.try_emplace(material, mesh.slots.size());
    mesh.face_slots.push_back(slot->second);
    if (!is_new) continue;
    if (material.is_null()) {
      mesh.slots.push_back({is_plain ? looks_.plain(colours.values[0], two_sided) : nullptr});
    } else {
      mesh.slots.push_back({looks_.find(material, mesh, two_sided)});
    }
    is_coloured.push_back(material.is_null() ? !is_plain : looks_.shows_display_colour(material));
  }
  if (!colours.empty() && std::ranges::count(is_coloured, true) > 0) {
    std::vector<bool> shows;  // by corner
    for (std::size_t face = 0; face < mesh.face_sizes.size(); ++face)
      shows.insert(shows.end(), mesh.face_sizes[face], is_coloured[mesh.face_slots[face]]);
    mesh.colours = primvar_by_corner<Rgba>(mesh, [&](std::uint32_t corner) {
      return shows[corner] ? mesh.at(colours, corner) : Rgba{1, 1, 1, 1};
    });
  }
  if (mesh.slots.size() < 2) mesh.face_slots.clear();
}

}  // namespace kiln::usd
