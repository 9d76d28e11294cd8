// The shape of a body that is made of many nodes.
#include "core/build/bodies/import.h"
#include "core/scene/spec/identity.h"

namespace kiln {

bool Import::is_below(std::uint32_t root, std::uint32_t node) const {
  while (node != kNone && node != root) node = file_.nodes[node].parent;
  return node == root;
}

// From the frame of a node below or beside the root to the root's, with the scene's unit and axes. It is made of local
// transforms alone, so that it is the same to the last bit in all instances of a prefab.
Affine Import::within(std::uint32_t root, std::uint32_t node) const {
  Affine transform;
  if (is_below(root, node)) {
    for (; node != root; node = file_.nodes[node].parent) transform = file_.nodes[node].rest * transform;
  } else if (const Affine& own = file_.nodes[node].rest, &roots = file_.nodes[root].rest;
             own.linear != roots.linear || own.offset != roots.offset) {
    const Mat3 back = inverse(roots.linear);
    transform = {back * own.linear, back * (own.offset - roots.offset)};
  }
  const Mat3& axes = conversion_.axes;
  return {turned_tensor(transform.linear, axes), axes * transform.offset * conversion_.scale};
}

Import::PrefabMesh Import::prefab_mesh(const ImportedNode& owner, std::uint32_t node, const SplitTransform& pivot) {
  const auto make = [&]() -> PrefabMesh {
    if (rig_.can_deform(node)) {
      // A posed mesh is at rest, wherever the first key puts the root.
      const Pose at_rest = transform_of(owner.root, std::nullopt).pose;
      return {node, &posed_source(owner, node, at_rest, false), {{}, kIdentity}};
    }
    const SplitTransform placement = split(Affine{pivot.stretch} * within(owner.root, node));
    if (!(length(placement.pose.position) < kLargestNumber))
      throw InputError("its transform is not finite; mend it, or skip the node with a rule");
    return {node, &rigid_source(file_.nodes[node].surfaces), placement};
  };
  return owner.origin.blame(make, label_of(node) + ": ");
}

// With no `options`, each mesh is the collider that its name asks for.
Shape Import::compound_of(std::span<const PrefabMesh> meshes, const spec::MeshCollider* options,
                          const ImportedNode& owner, const ShapeRequest& request) {
  Shape compound;
  for (const auto& [node, source, placement] : meshes) {
    spec::MeshCollider named;
    if (const auto form = collider_form(file_.nodes[node].name)) named.as.set(*form, owner.origin);
    const SharedShape made = meshes_.shape_of(
        *source, placement.stretch, {options != nullptr ? *options : named, request, owner.origin, label_of(node)});
    for (const Part& part : made->shape.parts) compound.parts.push_back({part.primitive, placement.pose * part.pose});
    if (compound.parts.size() > kMostParts) {
      owner.origin.fail(label_of(owner.root) + " has more parts than the limit of " + std::to_string(kMostParts) +
                        "; join fewer nodes to it");
    }
  }
  return compound;
}

SharedShape Import::prefab_shape(const ImportedNode& node, const SplitTransform& pivot, const ShapeRequest& request) {
  const spec::MeshCollider& options = node.settings->collider;
  std::string key = spec::identity_of(options, request.use, node.parts.size());
  const auto meshes_of = [&](const std::vector<std::uint32_t>& nodes) {
    std::vector<PrefabMesh> meshes;
    for (const std::uint32_t each : nodes) {
      const PrefabMesh& mesh = meshes.emplace_back(prefab_mesh(node, each, pivot));
      const auto& [pose, stretch] = mesh.placement;
      key += spec::identity_of(mesh.source, collider_form(file_.nodes[each].name).value_or(MeshForm::kSoup),
                               pose.rotation.w + 0.0);
      for (const Vec3& vector : {pose.position, pose.rotation.vector(), stretch.x, stretch.y, stretch.z})
        key += spec::identity_of(vector + Vec3{});  // -0 becomes 0
    }
    return meshes;
  };
  const std::vector<PrefabMesh> parts = meshes_of(node.parts);
  const std::vector<PrefabMesh> colliders = meshes_of(node.colliders);
  SharedShape& shared = prefab_shapes_[key];
  if (shared) return shared;

  const spec::MeshCollider as_they_are;
  const Shape shown = compound_of(parts, &as_they_are, node, {ShapeUse::kDisplay, request.body});
  ShapeWithDisplay made{.display = shown};
  if (request.use == ShapeUse::kDisplay && !parts.empty()) {
    made = {shown, {}};
  } else if (!colliders.empty()) {
    made.shape = compound_of(colliders, nullptr, node, request);
  } else {
    // A label or a decal is no reason to refuse a form that needs volume.
    std::vector<PrefabMesh> solid = parts;
    if (options.as.value_or(MeshForm::kSoup) != MeshForm::kSoup)
      std::erase_if(solid, [](const PrefabMesh& part) { return is_flat(*part.source); });
    made.shape = compound_of(solid.empty() ? parts : solid, &options, node, request);
  }
  return shared = std::make_shared<ShapeWithDisplay>(std::move(made));
}

}  // namespace kiln
