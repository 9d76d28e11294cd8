// The nodes of an import that belong to its character.
#include "core/build/bodies/import.h"
#include "core/build/bodies/motion.h"

namespace kiln {

std::vector<const ImportedNode*> Import::ragdoll_nodes() const {
  if (!entry_.ragdoll.given()) return {};
  std::vector<const ImportedNode*> chosen;
  std::vector<std::uint32_t> skinned;
  for (const ImportedNode& node : nodes_) {
    const auto is_skinned = [&](std::uint32_t part) { return has_skin(file_, part); };
    if (std::ranges::none_of(node.parts, is_skinned)) continue;
    chosen.push_back(&node);
    skinned.insert(skinned.end(), node.parts.begin(), node.parts.end());
  }
  if (chosen.empty()) {
    const bool is_skipped = !bones_of(file_, mesh_nodes(file_)).empty();
    entry_.ragdoll.fail(is_skipped ? "the rules skip every skinned mesh of " + entry_.file->text + "; keep one"
                                   : entry_.file->text +
                                         " has no skin, and a ragdoll is made from a skin's weights; "
                                         "export the mesh with its armature, or remove ragdoll");
  }
  std::ranges::sort(chosen, {}, &ImportedNode::root);

  // A helmet or a sword that hangs from a bone goes with it, unless a rule says how it is to move.
  const std::vector<std::uint32_t> bones = bones_of(file_, skinned);
  for (const ImportedNode& node : nodes_) {
    const spec::BodySettings& own = node.settings->body;
    if (std::ranges::count(chosen, &node) > 0 || node.parts.empty() || own.type.given() || own.release_time.given())
      continue;
    if (std::ranges::any_of(bones, [&](std::uint32_t bone) { return is_below(bone, node.root); }))
      chosen.push_back(&node);
  }
  return chosen;
}

Figure Import::figure_of(std::span<const ImportedNode* const> nodes, const Pose& frame) const {
  std::vector<std::uint32_t> parts;
  std::vector<std::string> names;
  for (const ImportedNode* node : nodes) {
    for (const std::uint32_t part : node->parts) {
      parts.push_back(part);
      names.push_back(part == node->parts[0] ? node->names.own : file_.nodes[part].name);
    }
  }
  Figure figure(rig_, std::move(parts), scale_);
  figure.mover.pose = frame;
  figure.start = start();
  figure.names = std::move(names);
  return figure;
}

BodyDescription Import::ragdoll_model(const ImportedNode& skinned, const Figure& figure) const {
  const spec::NodeSettings& settings = *skinned.settings;
  const spec::BodySettings& given = settings.body;
  forbid(R"(a ragdoll has its own release_time, as in "ragdoll": {"release_time": 1.2})", given.release_time);
  forbid("a ragdoll's bodies are made from its skin; remove this, or give it to other nodes in a rule", given.type,
         given.fracture, given.display, given.centre_of_mass, given.inertia, given.interpolation, settings.shape,
         settings.collider.as);
  const Vec3 scale = scale_of(entry_.conventions.scale);
  if (min_component(scale) != max_component(scale) || scale.x < 0)
    entry_.conventions.scale.fail("a ragdoll's bones would change shape as they turn; give one positive number");
  for (const std::uint32_t node : figure.nodes) {
    if (!rig_.morphs(node)) continue;
    context_.warn(entry_.ragdoll.origin(), label_of(node) +
                                               " has animated morph targets, which a ragdoll holds at "
                                               "rest; --gltf-layout overrides keeps their animation");
  }

  const bool is_thrown = given.velocity.given() || given.angular_velocity.given();
  const double release = context_.seconds(entry_.ragdoll->release_time);
  if (release > 0) {
    forbid("a ragdoll has the velocity of its animation; to throw it, leave out its release_time", given.velocity,
           given.angular_velocity);
  }
  const bool starts_limp = release == 0 && (is_thrown || rig_.key_times(figure.nodes, true).empty());
  BodyDescription model{.type = starts_limp ? BodyType::kDynamic : BodyType::kKinematic, .mass = given.mass.if_given()};
  set_motion(given, context_.scene.timing, model);
  return model;
}

PlacedNode Import::placed_bone(const Figure& figure, std::uint32_t node, const std::string& body) const {
  const MeshFile::Node& bone = file_.nodes[node];
  PlacedNode placed{.body = {kNone, kIdentity, body, body, false, bone.index_in_file}};
  placed.prims = prims_.links_of_skins(figure.nodes);
  if (bone.index_in_file == kNone) return placed;
  const double time = figure.hold_time;
  const Affine to_body = to_affine(inverse(figure.pose_of(node, time)) * figure.placement(time)) *
                         figure.transform_of(node, time) * rig_.from_file();
  placed.links.push_back({kNone, 0, bone.index_in_file, kNone, LinkRole::kRigid, to_body});
  return placed;
}

}  // namespace kiln
