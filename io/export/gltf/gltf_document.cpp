#include "io/export/gltf/gltf_document.h"

#include "io/export/gltf/gltf_surface.h"

namespace kiln {

BackFaces backs_of(const Shape& shape) {
  return is_two_sided(shape) ? BackFaces::kUnlessLookCulls : BackFaces::kIfLookHasThem;
}

BackFaces backs_of(const ShotDeformable& item) {
  return item.kind == DeformableKind::kCloth ? BackFaces::kAlways : BackFaces::kIfLookHasThem;
}

GltfDocument::GltfDocument(AtomicFile& file, const Shot& its_shot, const ExportOptions& its_options)
    : shot(its_shot),
      options(its_options),
      convert(shot),
      glb(file),
      materials(glb, shot, options.warn),
      clip(glb, shot, options) {
  for (const ShotBody& body : shot.bodies) node_names.claim(body.name);
  for (const ShotDeformable& item : shot.deformables) node_names.claim(item.name);
}

// Near what moves in the first frame; or near the static bodies, if nothing does.
void GltfDocument::place_origin(const Frame& first) {
  Aabb moving, still;
  for (BodyId id = 0; id < shot.bodies.size(); ++id) {
    Aabb& bounds = shot.bodies[id].type == BodyType::kStatic ? still : moving;
    bounds = merged(bounds, convert.point(to_parent(first.bodies[id].pose, animation_centre(shot.bodies[id]))));
  }
  for (const DeformableSample& sample : first.deformables) {
    moving = merged(moving, bounds_of(convert.points(sample.points)));
  }
  origin = nearby_origin(moving == Aabb{} ? still : moving);
}

std::vector<Vec3> GltfDocument::path_of(const BodyAnimation& animation) const {
  std::vector<Vec3> path;
  path.reserve(animation.keys.size());
  for (const std::size_t key : animation.keys) path.push_back(placed(animation.samples[key].pose).position);
  return path;
}

std::uint32_t GltfDocument::material_of(const FaceMaterial& shown, BackFaces backs) {
  const bool own_backs = shown.look != nullptr ? shown.look->two_sided : backs == BackFaces::kUnlessLookCulls;
  return materials.index_of(shown, own_backs || backs == BackFaces::kAlways);
}

void GltfDocument::write() {
  const JsonLine timing = JsonLine()
                              .number("fps", shot.timing.fps.per_second())
                              .number("start_frame", static_cast<double>(shot.timing.start_frame));
  JsonLine scene = JsonLine().text("name", "kiln").object("extras", timing);
  JsonLine document;
  document.object("asset", JsonLine().text("version", "2.0").text("generator", "kiln"));
  // glTF allows no empty list.
  if (origin != Vec3{}) {
    const JsonLine root =
        JsonLine().text("name", node_names.claim("origin")).list("children", std::exchange(roots, {}));
    roots.add(nodes.add(JsonLine(root).vec3("translation", origin)));
  }
  for (const std::uint32_t node : skin_holders) roots.add(node);
  if (!nodes.empty()) {
    scene.list("nodes", roots);
    document.list("nodes", nodes);
  }
  if (!meshes.empty()) document.list("meshes", meshes);
  if (!skins.empty()) document.list("skins", skins);
  if (!cameras.empty()) document.list("cameras", cameras);
  materials.add_to(document);
  clip.add_to(document);
  document.number("scene", 0).list("scenes", JsonList(scene));
  glb.write(std::move(document));
}

}  // namespace kiln
