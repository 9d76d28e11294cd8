#include "core/build/bodies/prim_linker.h"

#include "core/build/characters/figure.h"

namespace kiln {
namespace {

bool is_instancer(const MeshFile::Node& node) {
  return node.kind == PrimKind::kInstancer || node.kind == PrimKind::kChangingInstancer;
}

// A point has only a position, a rotation and a scale, so it cannot turn freely under an uneven scale.
bool keeps_angles(const Mat3& m) {
  const Mat3 gram = transposed(m) * m, miss = gram - kIdentity * gram.x.x;
  return length(miss.x) + length(miss.y) + length(miss.z) <= 1e-5 * gram.x.x;
}

}  // namespace

PrimLinker::PrimLinker(const Rig& rig) : rig_(rig), nodes_(rig.model().nodes) {
  if (nodes_.front().path.empty()) return;
  meshes_below_.resize(nodes_.size());
  is_animated_.resize(nodes_.size());
  std::vector<std::uint32_t> children(nodes_.size());
  for (const MeshFile::Node& node : nodes_) places_.push_back(node.parent == kNone ? 0 : children[node.parent]++);
  for (const std::uint32_t node : mesh_nodes(rig.model())) meshes_below_[node] = 1;
  for (std::size_t node = nodes_.size(); node-- > 1;) meshes_below_[nodes_[node].parent] += meshes_below_[node];
  for (const MeshFile::Clip& clip : rig.model().clips) {
    for (const MeshFile::Channel& channel : clip.channels) {
      if (channel.transform) is_animated_[channel.node] = true;
    }
  }
}

StageImport PrimLinker::stage(const spec::Import& entry, double start, const Affine& to_scene) const {
  const MeshFile& file = rig_.model();
  const std::string& path = entry.file->text;
  StageImport stage{.file = path.substr(path.rfind('/') + 1),
                    .to_scene = to_scene,
                    .metres = file.metres.value_or(1),
                    .up = file.to_y_up == kIdentity ? UpAxis::kY : UpAxis::kZ,
                    .variants = file.variants};
  if (file.start_seconds || !file.clips.empty()) stage.start = file.start_seconds.value_or(0) - start;
  std::map<std::uint32_t, StageInstancer> instancers;
  for (std::uint32_t index = 1; index < nodes_.size(); ++index) {
    const MeshFile::Node& node = nodes_[index];
    if (outermost_point(node.parent) != kNone) continue;
    if (node.kind == PrimKind::kInstance) stage.instances.push_back(node.path);
    if (is_instancer(node)) instancers[index].path = node.path;
    if (node.kind == PrimKind::kPoint)
      instancers[node.parent].points.push_back({node.point_id, node.appears < node.vanishes, node.rest});
  }
  for (auto& [node, instancer] : instancers) stage.instancers.push_back(std::move(instancer));
  std::ranges::sort(stage.instances);
  std::ranges::sort(stage.instancers, {}, &StageInstancer::path);
  return stage;
}

// What is inside an instance cannot be changed. But an instance that holds nothing else can be moved whole.
std::uint32_t PrimLinker::handle_of(std::uint32_t node) const {
  std::uint32_t handle = node;
  for (std::uint32_t below = node; below != 0 && !is_animated_[below]; below = nodes_[below].parent) {
    const std::uint32_t above = nodes_[below].parent;
    if (meshes_below_[above] != meshes_below_[node]) break;
    if (nodes_[above].kind == PrimKind::kInstance || nodes_[above].kind == PrimKind::kPoint) handle = above;
  }
  return handle;
}

std::uint32_t PrimLinker::outermost_point(std::uint32_t node) const {
  std::uint32_t point = kNone;
  for (; node != kNone; node = nodes_[node].parent) {
    if (nodes_[node].kind == PrimKind::kPoint) point = node;
  }
  return point;
}

PrimLink PrimLinker::link_to(std::uint32_t node) const {
  const std::uint32_t point = outermost_point(node), parent = nodes_[point == kNone ? node : point].parent;
  PrimLink link{.path = nodes_[point == kNone ? node : parent].path};
  if (parent != 0 && rig_.key_times({&parent, 1}, false).empty())
    link.parent = inverse(rig_.from_file()) * rig_.transform_of(parent, std::nullopt) * rig_.from_file();
  if (point == kNone) return link;
  link.point = places_[point];
  const bool is_free = nodes_[parent].kind == PrimKind::kInstancer && link.parent && keeps_angles(link.parent->linear);
  if (point != node || !is_free) link.role = PrimRole::kReplaced;
  return link;
}

std::vector<PrimLink> PrimLinker::links_of(const Prefab& prefab, const Affine& to_body, std::optional<double> time,
                                           bool deforms) const {
  if (!has_prims()) return {};
  std::vector<std::uint32_t> linked{prefab.root};
  for (const std::uint32_t collider : prefab.colliders) {
    if (!nodes_[collider].path.starts_with(nodes_[prefab.root].path + "/")) linked.push_back(collider);
  }
  // A skin follows its skeleton, wherever its own prim is.
  const bool is_skinned = has_skin(rig_.model(), prefab.root);
  std::vector<PrimLink> links;
  for (const std::uint32_t node : linked) {
    const std::uint32_t handle = handle_of(node);
    PrimLink& link = links.emplace_back(link_to(handle));
    link.to_body = to_body * rig_.transform_of(handle, time) * rig_.from_file();
    if (is_skinned) link.role = PrimRole::kReplaced;
    if (deforms) link.role = PrimRole::kPlayed;
  }
  return links;
}

std::vector<PrimLink> PrimLinker::links_of_skins(std::span<const std::uint32_t> nodes) const {
  if (!has_prims()) return {};
  std::vector<PrimLink> links;
  for (const std::uint32_t node : nodes) links.emplace_back(link_to(node)).role = PrimRole::kReplaced;
  return links;
}

}  // namespace kiln
