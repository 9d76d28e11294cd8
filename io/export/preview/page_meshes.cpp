#include "io/export/preview/page_meshes.h"

#include "io/export/binary.h"
#include "io/export/deformation.h"
#include "io/export/gltf/flat_mesh.h"
#include "io/export/points/torn_mesh.h"
#include "io/platform/encoding.h"

namespace kiln {
namespace {

// Fewer for a crowd, in which each body is small on the screen.
int segments_for(std::size_t bodies) { return bodies <= 300 ? 48 : bodies <= 3000 ? 24 : 12; }

// In the shot's own axes and unit. UVs that no texture reads would only split vertices.
FlatMesh flat_for_page(RenderMesh& mesh, bool normals_move) {
  if (!UsedSlots(mesh).has_textures()) mesh.uv_sets.clear();
  return {mesh, ToYUpMetres(Shot{}), normals_move};
}

// A normal takes three signed bytes.
JsonLine& add_pose(JsonLine& line, const MeshPose& pose) {
  std::vector<std::int8_t> normals;
  for (const Vec3& normal : pose.normals) {
    for (int axis = 0; axis < 3; ++axis) normals.push_back(static_cast<std::int8_t>(std::lround(127 * normal[axis])));
  }
  return line.text("positions", base64(bytes_of(as_floats(pose.vertices)))).text("normals", base64(bytes_of(normals)));
}

// Of 16 bits, if those can number the vertices.
std::string corners_text(const std::vector<Triangle>& triangles, std::size_t vertices) {
  if (vertices > 0xFFFF) return base64(bytes_of(triangles));
  std::vector<std::uint16_t> corners;
  for (const Triangle& triangle : triangles) corners.insert(corners.end(), triangle.begin(), triangle.end());
  return base64(bytes_of(corners));
}

}  // namespace

bool PageMeshes::has_own_look(const RenderSurface* render, std::uint32_t material) const {
  if (render == nullptr || shot_.materials[material].paint == Paint::kAllFaces) return false;
  const auto has_look = [](const MaterialSlot& slot) { return slot.look != nullptr; };
  return !render->mesh->colours.empty() || std::ranges::any_of(render->mesh->slots, has_look);
}

// A part with no look has the colour of its body.
JsonLine PageMeshes::describe(const FlatMesh& flat, const RenderMesh& mesh, std::uint32_t material) {
  JsonList parts, uv_sets;
  for (std::size_t slot = 0; slot < flat.triangles.size(); ++slot) {
    JsonLine part = JsonLine().text("triangles", corners_text(flat.triangles[slot], flat.size()));
    const FaceMaterial shown = flat.slots.shown(slot, shot_, material);
    const bool is_plain = shown.look == nullptr && !shown.has_vertex_colours && flat.slots[slot].material == kNone;
    parts.add(is_plain ? part : part.number("look", looks_.number_of(shown)));
  }
  JsonLine line;
  add_pose(line, flat.posed(rest_pose(mesh))).list("parts", parts);
  for (std::size_t set = 0; set < std::min<std::size_t>(flat.uv_sets.size(), 2); ++set) {
    uv_sets.add(base64(bytes_of(flat.uv_sets[set])));
  }
  if (!uv_sets.empty()) line.list("uv_sets", uv_sets);
  if (!flat.colours.empty()) line.text("colours", base64(bytes_of(flat.colours)));
  return line;
}

// The page draws planes itself, out to the horizon.
JsonLine PageMeshes::describe_shape(const Shape& shape, ShownGeometry geometry, std::uint32_t material) {
  Shape finite;
  JsonList planes, keys;
  for (const Part& part : shape.parts) {
    if (std::holds_alternative<Plane>(part.primitive)) {
      planes.add(JsonLine().vec3("point", part.pose.position).vec3("normal", rotate(part.pose.rotation, kUnitY)));
    } else {
      finite.parts.push_back(part);
    }
  }
  std::optional<ShownShape> deforming;
  if (!deformation_keys(finite, shot_.timing).empty()) deforming.emplace(finite, shot_.timing, geometry, 0);
  RenderMesh mesh = deforming ? deforming->mesh() : shown_mesh(finite, geometry, {segments_for(shot_.bodies.size())});
  const FlatMesh flat = flat_for_page(mesh, deforming.has_value());
  JsonLine line = describe(flat, mesh, material);
  for (std::size_t key = 0; deforming && key < deforming->keys().size(); ++key) {
    keys.add(add_pose(JsonLine().number("sample", deforming->keys()[key].sample), flat.posed(deforming->pose(key))));
  }
  if (!keys.empty()) line.list("keys", keys);
  if (!planes.empty()) line.list("planes", planes);
  if (is_two_sided(finite)) line.boolean("two_sided", true);
  if (finite.parts.size() == 1 && is_round(finite.parts[0])) line.boolean("round", true);
  return line;
}

std::uint32_t PageMeshes::write(const JsonLine& mesh) {
  write_page_json(file_, "mesh", mesh);
  return written_++;
}

std::uint32_t PageMeshes::of_shape(std::uint32_t shape, ShownGeometry geometry, std::uint32_t material) {
  const auto shows_look = [&](const Part& part) {
    const auto* mesh = std::get_if<Mesh>(&part.primitive);
    if (mesh == nullptr || !mesh->render) return false;
    const bool has_rough_cracks =
        mesh->inner.triangles > 0 && mesh->render->mesh->triangles.size() > 2 * mesh->mesh->triangles.size();
    return has_rough_cracks || has_own_look(mesh->render.get(), material);
  };
  // A render mesh with nothing to add is left out, so that one mesh serves for both kinds of geometry.
  if (std::ranges::none_of(shot_.shapes[shape].parts, shows_look)) geometry = ShownGeometry::kCollision;
  const auto [entry, is_new] = shapes_.try_emplace({shape, geometry}, written_);
  if (is_new) write(describe_shape(shot_.shapes[shape], geometry, material));
  return entry->second;
}

std::uint32_t PageMeshes::of_skin(const CharacterSkin& skin) {
  RenderMesh mesh = shown_mesh(shot_.shapes[skin.shape], ShownGeometry::kDisplay);
  const FlatMesh flat = flat_for_page(mesh, false);
  std::vector<std::uint32_t> bones;
  std::vector<float> weights;
  for (const std::size_t vertex : flat.sources) {
    for (std::size_t i = vertex * skin.influences; i < (vertex + 1) * skin.influences; ++i) {
      bones.push_back(skin.bones[i]);
      weights.push_back(static_cast<float>(skin.weights[i]));
    }
  }
  return write(describe(flat, mesh, skin.material)
                   .boolean("two_sided", true)
                   .text("bones", base64(bytes_of(bones)))
                   .text("weights", base64(bytes_of(weights))));
}

std::uint32_t PageMeshes::of_deformable(const ShotDeformable& item, std::span<const Split> splits) {
  if (item.kind == DeformableKind::kRope || !has_own_look(item.render.get(), item.material)) return kNone;
  std::vector<Triangle> triangles = item.triangles;
  for (std::uint32_t i = 0; i < splits.size(); ++i) apply_split(splits[i], item.points + i, triangles);
  TornMesh torn = torn_mesh(item, *item.render, triangles);
  const bool is_solid = item.kind == DeformableKind::kSoftBody;
  const MovingNormals normals(torn.mesh, torn.welds, is_solid ? Creases::kAtSteepAngles : Creases::kNowhere);
  torn.mesh.normals.values.clear();
  for (const Vec3& normal : normals.at(torn.mesh, torn.mesh.vertices)) {
    torn.mesh.normals.values.push_back(to_floats(normal));
  }
  const FlatMesh flat = flat_for_page(torn.mesh, true);
  std::vector<std::uint32_t> followed;
  for (const std::uint32_t vertex : flat.sources) {
    followed.push_back(torn.followed[vertex] == kNone ? 0 : torn.followed[vertex]);  // no face uses such a vertex
  }
  return write(describe(flat, torn.mesh, item.material).text("followed", base64(bytes_of(followed))));
}

}  // namespace kiln
