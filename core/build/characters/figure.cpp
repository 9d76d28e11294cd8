#include "core/build/characters/figure.h"

#include "core/build/bodies/released_skin.h"
#include "core/mesh/nearest_place.h"
#include "core/rigid/keyframes.h"

namespace kiln {

SkinWeights tidied(SkinWeights weights) {
  std::ranges::sort(weights);
  SkinWeights tidy;
  double sum = 0;
  for (const auto& [node, weight] : weights) {
    if (tidy.empty() || tidy.back().first != node) tidy.emplace_back(node, 0);
    tidy.back().second += weight;
    sum += weight;
  }
  for (auto& share : tidy) share.second /= sum;
  std::ranges::stable_sort(tidy, std::greater(), &SkinWeights::value_type::second);
  return tidy;
}

std::vector<SkinWeights> weights_of(const MeshFile::Surface& surface, std::uint32_t node) {
  std::vector<SkinWeights> weights(surface.mesh->vertices.size());
  for (const MeshFile::Bone& bone : surface.bones) {
    for (const auto& [vertex, weight] : bone.weights) {
      if (weight > 0) weights[vertex].emplace_back(bone.node, weight);
    }
  }
  for (SkinWeights& own : weights) own = own.empty() ? SkinWeights{{node, 1}} : tidied(std::move(own));
  return weights;
}

bool has_skin(const MeshFile& file, std::uint32_t node) {
  return std::ranges::any_of(file.nodes[node].surfaces,
                             [&](std::uint32_t surface) { return !file.surfaces[surface].bones.empty(); });
}

std::vector<std::uint32_t> bones_of(const MeshFile& file, std::span<const std::uint32_t> nodes) {
  std::vector<std::uint32_t> bones;
  std::vector<bool> seen(file.nodes.size());
  for (const std::uint32_t node : nodes) {
    for (const std::uint32_t surface : file.nodes[node].surfaces) {
      for (const MeshFile::Bone& bone : file.surfaces[surface].bones) {
        if (!seen[bone.node]) bones.push_back(bone.node);
        seen[bone.node] = true;
      }
    }
  }
  return bones;
}

std::vector<SkinWeights> WeightedSurface::weights_near(std::span<const Vec3> points) const {
  constexpr double kSlight = 1e-4;  // a corner with less of a share would only add terms to solve
  const SurfaceIndex index(mesh);
  std::vector<SkinWeights> found;
  for (const Vec3& point : points) {
    const NearestPlace place = nearest_place(mesh, index, point);
    SkinWeights mixed;
    for (int corner = 0; corner < 3; ++corner) {
      if (place.weights[corner] < kSlight) continue;
      for (const auto& [node, weight] : weights[mesh.triangles[place.triangle][corner]])
        mixed.emplace_back(node, weight * place.weights[corner]);
    }
    found.push_back(tidied(std::move(mixed)));
  }
  return found;
}

Figure::Figure(const Rig& own_rig, std::vector<std::uint32_t> own_nodes, const Affine& own_scale)
    : rig(own_rig), nodes(std::move(own_nodes)), scale(own_scale) {
  for (std::uint32_t node = 0; node < file().nodes.size(); ++node) references.push_back(transform_of(node, {}));
}

void Figure::move_by(const Pose& pose) {
  scale = to_affine(pose) * scale;
  for (Affine& reference : references) reference = to_affine(pose) * reference;
}

Pose Figure::placement(std::optional<double> time) const {
  return keyed_motion(mover, {}, time.value_or(0), Side::kAfter).pose;
}

Affine Figure::transform_of(std::uint32_t node, std::optional<double> time) const {
  return scale * rig.transform_of(node, time && plays ? std::optional(*time - start) : std::nullopt);
}

Pose Figure::pose_of(std::uint32_t node, std::optional<double> time) const {
  const Affine transform = transform_of(node, time);
  const Mat3& reference = references[node].linear;
  const Quat turn = determinant(reference) != 0 ? split({transform.linear * inverse(reference)}).pose.rotation : Quat{};
  return placement(time) * Pose{transform.offset, normalized(turn)};
}

WeightedSurface Figure::surface(std::optional<double> time) const {
  const TriangleMesh posed = rig.mesh_of(nodes, time && plays ? std::optional(*time - start) : std::nullopt);
  WeightedSurface whole{transformed(posed, to_affine(placement(time)) * scale)};
  for (const std::uint32_t node : nodes) {
    for (const std::uint32_t index : file().nodes[node].surfaces)
      std::ranges::move(weights_of(file().surfaces[index], node), std::back_inserter(whole.weights));
  }
  return whole;
}

std::vector<double> Figure::times() const {
  std::vector<double> all = plays ? rig.vertex_times(nodes) : std::vector<double>();
  for (double& time : all) time += start;
  return all.empty() ? std::vector{0.0} : all;
}

std::uint32_t Figure::find_bone(std::string_view name) const {
  // A file may leave a bone out of the skin if no vertex follows it.
  for (const std::uint32_t bone : bones_of(file(), nodes)) {
    if (file().nodes[bone].name == name) return bone;
  }
  for (std::uint32_t node = 1; node < file().nodes.size(); ++node) {
    if (file().nodes[node].name == name && file().nodes[node].surfaces.empty()) return node;
  }
  return kNone;
}

std::vector<std::string_view> Figure::bone_names() const {
  std::vector<std::string_view> all;
  for (const std::uint32_t bone : bones_of(file(), nodes)) all.push_back(file().nodes[bone].name);
  return all;
}

std::optional<Figure> figure_of(const spec::Mesh& given, MeshTable& meshes, const SceneDescription& scene) {
  if (!given.file.given()) return {};
  const MeshFile& file = meshes.load(*given.file, given.conventions, {});
  std::vector<std::uint32_t> nodes = chosen_nodes(file, given.node);
  if (bones_of(file, nodes).empty()) return {};
  spec::Deformation deform;
  if (const auto* options = given.deform.as<spec::Deformation>()) deform = *options;
  if (deform.keys.given() || deform.files.given()) return {};  // those move it, and its bones do not
  Figure figure(rig_of(file, given.conventions, deform.clip, scene), std::move(nodes),
                {diagonal(scale_of(given.conventions.scale))});
  figure.start = seconds_of(deform.start, scene.timing);
  return figure;
}

void give_to_body(Figure& figure, const BodyDescription& body, const SceneDescription& scene) {
  figure.mover = body;
  figure.plays = has_animation(scene.shapes[body.shape]);
  figure.hold_time = body.release_time;
  figure.names = {body.name};
  figure.carriers.assign(figure.file().nodes.size(), body.name);
}

std::string no_such_bone(std::string_view name, Words names) {
  constexpr std::size_t kMostListed = 24;
  std::string_view nearest = nearest_word(name, names);
  if (nearest.empty()) {  // rigs put a prefix before every name, as in mixamorig:Hips
    const auto found =
        std::ranges::find_if(names, [&](std::string_view own) { return lower_case(own).ends_with(lower_case(name)); });
    if (found != names.end()) nearest = *found;
  }
  const std::string text = "has no bone named " + in_quotes(name) + "; ";
  if (!nearest.empty()) return text + "did you mean " + in_quotes(nearest) + "?";
  if (names.size() <= kMostListed) return text + "use " + listed(names);
  return text + "its " + std::to_string(names.size()) + " bones begin with " + listed(names.first(8), "and");
}

}  // namespace kiln
