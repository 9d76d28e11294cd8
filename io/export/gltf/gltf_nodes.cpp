#include "io/export/gltf/gltf_nodes.h"

#include "io/export/deformation.h"
#include "io/export/gltf/gltf_armature.h"
#include "io/export/points/deformable_mesh.h"
#include "io/export/points/point_keys.h"

namespace kiln {
namespace {

JsonLine mesh_holder(const std::string& name, std::optional<std::uint32_t> mesh) {
  JsonLine node = JsonLine().text("name", name);
  if (mesh) node.number("mesh", *mesh);
  return node;
}

// Those of a shape's keys that become morph targets.
std::vector<std::size_t> kept_keys(const ShownShape& shown, const GltfClip& clip, std::optional<double> error) {
  std::vector<std::size_t> apart;  // in single precision
  const auto time_of = [&](std::size_t key) { return clip.seconds_at(shown.keys()[key].sample); };
  for (std::size_t key = 0; key < shown.keys().size(); ++key) {
    if (key == 0 || time_of(key) > time_of(apart.back())) apart.push_back(key);
  }
  if (!error) return apart;
  PointKeys chooser(*error);
  for (const std::size_t key : apart) chooser.add(shown.vertices(key), shown.keys()[key].sample);
  std::vector<std::size_t> kept = chooser.keys();
  for (std::size_t& key : kept) key = apart[key];
  return kept;
}

}  // namespace

void GltfNodes::add_node(const RigidPiece& piece, bool moves) {
  const BodyAnimation& animation = piece.animation;
  const std::uint32_t mesh_node = document_.nodes.size();
  auto& [surface, key_times] = surface_of(piece.shape);
  const auto name_with = [&](const char* suffix) { return document_.node_names.claim(piece.name + suffix); };
  JsonLine node = mesh_holder(piece.name, mesh_of(piece, surface));
  if (surface.origin() != Vec3{}) {
    node = mesh_holder(name_with("_mesh"), mesh_of(piece, surface));
    node = parent_of(node.vec3("translation", surface.origin()), piece.name);
  }
  if (animation.centre != Vec3{}) {
    node.vec3("translation", document_.convert.point(Vec3{} - animation.centre));
    node = parent_of(node, name_with("_centre"));
  }

  // Keys are floats, so a body that is far from the others gets an origin of its own. A node's numbers are exact.
  std::vector<Vec3> path = document_.path_of(animation);
  const Vec3 own_origin = moves ? nearby_origin(bounds_of(path)) : Vec3{};
  for (Vec3& position : path) position -= own_origin;
  const auto [x, y, z, w] = document_.convert.rotation(animation.samples.front().pose.rotation);
  node.vec3("translation", path.front()).numbers("rotation", {x, y, z, w});
  if (const double size = std::ranges::max(piece.scales); size > 0 && size != 1) node.vec3("scale", splat(size));
  const std::uint32_t index = document_.nodes.size();
  if (own_origin != Vec3{}) node = parent_of(node, name_with("_origin")).vec3("translation", own_origin);
  document_.roots.add(document_.nodes.add(node));

  if (moves) document_.clip.animate_pose(index, animation, path);
  document_.clip.animate_scale(index, piece.scales);
  if (surface.target_count() > 0)
    document_.clip.animate_targets(mesh_node, document_.glb.add_key_times(key_times), key_times.size());
}

void GltfNodes::add_deformable(const DeformableAnimation& animation) {
  const ShotDeformable& item = animation.item();
  const std::vector<std::size_t> keys = animation.keys(document_.options.key_error);
  const std::uint32_t index = document_.nodes.size();
  document_.clip.animate_targets(index, document_.clip.times_of(keys), keys.size());  // first, as it may refuse
  DeformableMesh shown(animation);
  const auto pose_at = [&](std::size_t key) { return shown.pose(keys[key]); };
  GltfSurface surface(document_.glb, shown.mesh(), document_.convert, {keys.size(), pose_at});
  JsonLine node = mesh_holder(item.name, add_mesh(item.name, surface, item.material, backs_of(item)));
  if (surface.origin() != document_.origin) node.vec3("translation", surface.origin() - document_.origin);
  document_.roots.add(document_.nodes.add(node));
  const std::vector<bool> present = animation.presence();
  document_.clip.animate_scale(index, {present.begin(), present.end()});
}

void GltfNodes::add_character(const CharacterMotion& motion) {
  const Character& character = motion.character;
  const ToYUpMetres& convert = document_.convert;
  GltfClip& clip = document_.clip;
  const auto add_channel = [&](std::uint32_t node, const char* path, std::uint32_t values) {
    clip.add_channel(node, path, "LINEAR", clip.all_times(), values);
  };
  auto [skin, children] = add_bones(motion, convert, document_.glb, document_.nodes, add_channel);
  const std::uint32_t skin_index = document_.skins.add(skin);
  for (const CharacterSkin& own : character.skins) {
    const Shape& shape = document_.shot.shapes[own.shape];
    GltfSurface surface(document_.glb, shown_mesh(shape, document_.options.geometry), convert, {}, &own);
    const auto mesh = add_mesh(own.name, surface, own.material, backs_of(shape));
    if (!mesh) continue;
    children.add(
        document_.nodes.add(mesh_holder(document_.node_names.claim(own.name), mesh).number("skin", skin_index)));
  }
  JsonLine armature =
      placed_node(document_.node_names.claim(character.name), character.frame, convert, document_.origin);
  const std::uint32_t index = document_.nodes.add(armature.list("children", children));
  document_.roots.add(index);
  clip.animate_scale(index, {motion.present.begin(), motion.present.end()}, convert.scale(character.frame.scale));
}

// Adds the child, and returns its parent.
JsonLine GltfNodes::parent_of(const JsonLine& child, const std::string& name) {
  const double index = document_.nodes.add(child);
  return JsonLine().text("name", name).numbers("children", {index});
}

GltfNodes::ShapeSurface& GltfNodes::surface_of(std::uint32_t shape) {
  if (const auto found = surfaces_.find(shape); found != surfaces_.end()) return found->second;
  const Shot& shot = document_.shot;
  const ShownShape shown(shot.shapes[shape], shot.timing, document_.options.geometry, document_.plane_half_size);
  const std::vector<std::size_t> keys = kept_keys(shown, document_.clip, half_of(document_.options.key_error));
  const MorphTargets morphs{keys.size(), [&](std::size_t key) { return shown.pose(keys[key]); }};
  ShapeSurface made{GltfSurface(document_.glb, shown.mesh(), document_.convert, morphs)};
  for (const std::size_t key : keys) made.key_times.push_back(document_.clip.seconds_at(shown.keys()[key].sample));
  return surfaces_.try_emplace(shape, std::move(made)).first->second;
}

// Pieces share a mesh if they have one shape, and their materials make no difference to it.
std::optional<std::uint32_t> GltfNodes::mesh_of(const RigidPiece& piece, GltfSurface& surface) {
  std::vector<FaceMaterial> shown;
  for (std::size_t slot = 0; slot < surface.slots().size(); ++slot) {
    shown.push_back(surface.slots().shown(slot, document_.shot, piece.material));
  }
  const auto [entry, is_new] = mesh_indices_.try_emplace({piece.shape, std::move(shown)});
  if (is_new)
    entry->second = add_mesh(piece.name, surface, piece.material, backs_of(document_.shot.shapes[piece.shape]));
  return entry->second;
}

// Nothing if the surface has no face.
std::optional<std::uint32_t> GltfNodes::add_mesh(const std::string& name, GltfSurface& surface, std::uint32_t material,
                                                 BackFaces backs) {
  JsonList primitives;
  for (std::size_t slot = 0; slot < surface.slots().size(); ++slot) {
    const FaceMaterial shown = surface.slots().shown(slot, document_.shot, material);
    const std::uint32_t index = document_.material_of(shown, backs);
    primitives.add(surface.primitive(slot, shown.has_vertex_colours).number("material", index));
  }
  if (primitives.empty()) return std::nullopt;
  JsonLine mesh = JsonLine().text("name", name).list("primitives", primitives);
  JsonList weights;  // glTF does not need them, but without them Godot 3 drops their animation
  while (weights.size() < surface.target_count()) weights.add(0.0);
  if (!weights.empty()) mesh.list("weights", weights);
  return document_.meshes.add(mesh);
}

}  // namespace kiln
