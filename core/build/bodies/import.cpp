#include "core/build/bodies/import.h"

#include <algorithm>

#include "core/build/bodies/motion.h"
#include "core/scene/spec/identity.h"

namespace kiln {
namespace {

bool differ(const Mat3& a, const Mat3& b) {
  const auto size = [](const Mat3& m) { return length(m.x) + length(m.y) + length(m.z); };
  return size(a - b) > 1e-4 * size(a);
}

bool is_in_range(const Pose& pose) {
  return max_component(abs(pose.position)) < kLargestNumber && is_finite(pose.position) && is_finite(pose.rotation);
}

bool is_one_mesh(const Prefab& prefab) { return prefab.colliders.empty() && prefab.parts == std::vector{prefab.root}; }

}  // namespace

Import::Import(const spec::Import& entry, const std::string& prefix, MeshTable& meshes, BuildContext& context)
    : entry_(entry),
      meshes_(meshes),
      context_(context),
      file_(meshes.load(*entry.file, entry.conventions, {.body = entry.name.value_or({})})),
      conversion_(conversion_for(file_, context.scene.unit, context.scene.up, entry.conventions.units.if_given(),
                                 entry.conventions.up.if_given())),
      rig_(rig_of(file_, entry.conventions, entry.clip, context.scene)),
      scale_{diagonal(scale_of(entry.conventions.scale))},
      source_key_(source_key_of(entry.file, entry.conventions)),
      rule_settings_(settings_of_rules(entry)),
      prims_(rig_) {
  std::vector<Prefab> prefabs = prefabs_of(file_, entry, rule_settings_, context);
  const std::vector<NodeNames> names = names_of(file_, prefabs, *entry.repeated_names, context);
  for (std::size_t i = 0; i < prefabs.size(); ++i) {
    const auto& [own, tagged, numbered, repeats] = names[i];
    const std::string& path = file_.nodes[prefabs[i].root].path;
    const bool goes_by_path = *entry.physics && !path.empty() && !prefabs[i].settings->name_from.given();
    const std::string by_path = prefixed(prefix, path);
    nodes_.push_back(
        {std::move(prefabs[i]), goes_by_path ? NodeNames{by_path, by_path, by_path}
                                             : NodeNames{prefix + own, prefix + tagged, prefix + numbered, repeats}});
  }
  std::ranges::sort(nodes_, {}, [](const ImportedNode& node) -> const std::string& { return node.names.own; });
}

bool Import::is_animated(const ImportedNode& node) const { return !rig_.key_times({&node.root, 1}, true).empty(); }

Affine Import::from_file() const { return scale_ * Affine{conversion_.axes * conversion_.scale}; }

std::string Import::label_of(std::uint32_t node) const {
  return entry_.file->text + ", node " + in_quotes(file_.nodes[node].name);
}

SplitTransform Import::transform_of(std::uint32_t node, std::optional<double> time) const {
  return split(scale_ * rig_.transform_of(node, time));
}

bool Import::changes_shape(const ImportedNode& node) const {
  const std::vector<double> times = rig_.key_times({&node.root, 1}, true);
  const auto is_stretched = [&](double time) {
    return differ(transform_of(node.root, times[0]).stretch, transform_of(node.root, time).stretch);
  };
  if (is_one_mesh(node) && rig_.can_deform(node.root)) return !times.empty();
  if (std::ranges::any_of(times, is_stretched)) return true;
  // Two keys may have one stretch and another between them, as when two scales go from 1 to -1.
  for (std::size_t key = 1; key < times.size(); ++key) {
    if (is_stretched(times[key - 1] + (times[key] - times[key - 1]) / 3)) return true;
  }
  if (is_one_mesh(node)) return false;

  const std::vector<double> part_times = rig_.key_times(node.parts, true);
  if (part_times.empty()) return false;
  return std::ranges::any_of(node.parts, [&](std::uint32_t part) {
    if (rig_.can_deform(part)) return true;
    const Affine at_rest = within(node.root, part);
    return std::ranges::any_of(part_times, [&](double time) {
      const Affine rigid = rig_.transform_of(node.root, time) * at_rest, played = rig_.transform_of(part, time);
      return differ(rigid.linear, played.linear) || length(rigid.offset - played.offset) > 1e-4 / context_.metres();
    });
  });
}

bool Import::will_deform(const ImportedNode& node, const BodyDescription& body, const ShapeRequest& request) const {
  const spec::NodeSettings& settings = *node.settings;
  const bool would_play = body.type == BodyType::kKinematic || (!is_one_mesh(node) && !settings.body.type.given());
  if (!would_play || !*settings.deform || !changes_shape(node)) return false;
  if (is_one_mesh(node) && request.use != ShapeUse::kDynamic && keeps_triangles(settings.collider) &&
      !settings.shape.given()) {
    return true;
  }
  context_.warn(node.origin, label_of(node.root) +
                                 R"( deforms in the file, but its body is rigid; say "deform": false to accept that)");
  return false;
}

// Returns the root's transform at the start.
SplitTransform Import::set_poses(const ImportedNode& node, bool follows_keys, BodyDescription& body) const {
  const std::string label = label_of(node.root);
  const std::vector<double> times = follows_keys ? rig_.key_times({&node.root, 1}, false) : std::vector<double>();
  const SplitTransform first = transform_of(node.root, times.empty() ? std::nullopt : std::optional(times[0]));
  body.pose = first.pose;
  // The stretch is held at the first key's, so that a mirror stays on one axis as the node turns.
  const auto pose_at = [&](double time) {
    return split(scale_ * rig_.transform_of(node.root, time) * Affine{inverse(first.stretch)}).pose;
  };
  if (!times.empty()) {
    const std::uint32_t sized = node.parts.empty() ? node.root : node.parts.front();  // a root may have no mesh
    for (const double time : node.origin.blame([&] { return rig_.pose_times(sized, pose_at); }, label + ": "))
      body.keys.push_back({start() + time, pose_at(time)});
    make_jumps_instant(pose_at, start(), body.keys);
  }
  if (!is_in_range(body.pose) || !std::ranges::all_of(body.keys, is_in_range, &Key::pose))
    node.origin.fail(label + " has a transform that is not finite; mend it, or skip the node with a rule");
  return first;
}

PlacedNode Import::place(const ImportedNode& node, BodyDescription& body, const ShapeRequest& request) {
  const bool deforms = will_deform(node, body, request);
  const SplitTransform first = set_poses(node, body.type == BodyType::kKinematic && !deforms, body);

  const MeshFile::Node& root = file_.nodes[node.root];
  PlacedNode placed{.body = {kNone, first.stretch, node.names.tagged, node.names.numbered, node.names.repeats,
                             root.index_in_file, root.instance}};
  if (is_one_mesh(node)) {
    const std::string label = label_of(node.root);
    const bool is_posed = deforms || rig_.can_deform(node.root);
    const auto make_source = [&]() -> const RepairedMesh& {
      return is_posed ? posed_source(node, node.root, first.pose, deforms) : rigid_source(root.surfaces);
    };
    placed.shape =
        meshes_.shape_of(node.origin.blame(make_source, request.label(label)), is_posed ? kIdentity : first.stretch,
                         {collider_for(node, first.stretch), request, node.origin, label});
  } else {
    placed.shape = prefab_shape(node, first, request);
  }
  follow_visibility(node, body);

  // Unlike `first.stretch` this is not rounded, so that a body at its first pose gives back the node's very transform.
  const std::optional<double> time = body.keys.empty() ? std::nullopt : std::optional(body.keys.front().time - start());
  placed.prims = prims_.links_of(node, to_affine(inverse(first.pose)) * scale_, time, deforms);
  if (root.index_in_file == kNone) return placed;
  const Affine root_to_body = to_affine(inverse(first.pose)) * scale_ * rig_.transform_of(node.root, time);
  const auto link = [&](std::uint32_t linked) {
    const Affine to_body = root_to_body * within(node.root, linked) * Affine{conversion_.axes * conversion_.scale};
    placed.links.push_back({kNone, 0, file_.nodes[linked].index_in_file, file_.nodes[linked].instance,
                            deforms ? LinkRole::kDeforming : LinkRole::kRigid, to_body});
  };
  link(node.root);
  for (const std::uint32_t collider : node.colliders) {
    if (!is_below(node.root, collider)) link(collider);
  }
  return placed;
}

// Instances of one mesh share their source.
const RepairedMesh& Import::rigid_source(const std::vector<std::uint32_t>& surfaces) {
  return meshes_.source(source_key_ + "surfaces" + spec::identity_of(surfaces),
                        [&] { return repaired(rig_.own_source(surfaces)); });
}

const RepairedMesh& Import::posed_source(const ImportedNode& owner, std::uint32_t node, const Pose& pivot,
                                         bool deforms) {
  return meshes_.source(source_key_ + "body" + spec::identity_of(owner.names.own, node), [&] {
    const Affine frame = to_affine(inverse(pivot)) * scale_;
    SourceMesh source = rig_.source_of({&node, 1}, frame);
    if (deforms) {
      source.animation = sample_vertices(rig_, {&node, 1}, start(), frame);
      source.mesh.vertices = source.animation.vertices.front();
    }
    return repaired(std::move(source));
  });
}

}  // namespace kiln
