#include "core/build/meshes/rig.h"

#include <set>

#include "core/build/meshes/action_fit.h"
#include "core/mesh/topology.h"

namespace kiln {
namespace {

// The source's normals hold only as long as its skin and its morphs leave the vertices where they are.
void pose_vertices(std::vector<Vec3> posed, RenderMesh& mesh) {
  const double rounding = 1e-5 * length(bounds_of(posed).size());
  const auto same = [&](const Vec3& a, const Vec3& b) { return length(a - b) <= rounding; };
  if (!std::ranges::equal(posed, mesh.vertices, same)) mesh.normals = {};
  mesh.vertices = std::move(posed);
}

// Its triangles are in the order that numbers a cloth's points.
TriangleMesh collision_mesh_of(const RenderMesh& render, const MeshFile& model) {
  TriangleMesh mesh = triangle_mesh_of(render);
  if (!model.takes_faces_by_slot || render.face_slots.empty()) return mesh;
  std::vector<std::uint32_t> appearing;
  std::vector<std::vector<Triangle>> by_slot(render.slots.size());
  auto triangle = mesh.triangles.begin();
  for (std::size_t face = 0; face < render.face_sizes.size(); ++face) {
    std::vector<Triangle>& own = by_slot[render.face_slots[face]];
    if (own.empty()) appearing.push_back(render.face_slots[face]);
    for (std::uint32_t corner = 2; corner < render.face_sizes[face]; ++corner) own.push_back(*triangle++);
  }
  triangle = mesh.triangles.begin();
  for (const std::uint32_t slot : appearing) triangle = std::ranges::copy(by_slot[slot], triangle).out;
  return mesh;
}

}  // namespace

Conversion conversion_for(const MeshFile& model, LengthUnit unit, UpAxis up, std::optional<LengthUnit> file_unit,
                          std::optional<UpAxis> file_up) {
  const auto from_y_up = [](UpAxis axis) { return axis == UpAxis::kY ? kIdentity : kYUpToZUp; };
  const double metres = file_unit ? metres_in(*file_unit) : model.metres.value_or(metres_in(unit));
  const Mat3 to_y_up = model.to_y_up && !file_up ? *model.to_y_up : transposed(from_y_up(file_up.value_or(up)));
  return {metres / metres_in(unit), from_y_up(up) * to_y_up};
}

std::vector<std::uint32_t> mesh_nodes(const MeshFile& model) {
  std::vector<std::uint32_t> nodes;
  const auto has_triangles = [&](std::uint32_t surface) { return !model.surfaces[surface].mesh->triangles.empty(); };
  for (std::uint32_t node = 0; node < model.nodes.size(); ++node) {
    if (std::ranges::any_of(model.nodes[node].surfaces, has_triangles)) nodes.push_back(node);
  }
  return nodes;
}

SplitTransform split(const Affine& transform) {
  Mat3 axes = transform.linear;
  if (determinant(axes) < 0) {  // the mirror is put on the axis that points most nearly backward
    Vec3 backward;
    for (int i = 0; i < 3; ++i) backward[i] = -normalized(axes.column(i))[i];
    axes.column(largest_axis(backward)) *= -1;
  }
  const Vec3 x = normalized_or(axes.x, kUnitX), y = normalized_or(reject(axes.y, x), perpendicular(x));
  const Mat3 rotation{x, y, cross(x, y)};

  // Single precision leaves a trace of shear and scale in a plain rotation, which would keep instances from sharing.
  Mat3 stretch = transposed(rotation) * transform.linear;
  for (int i = 0; i < 3; ++i) {
    Vec3& column = stretch.column(i);
    const double noise = 1e-6 * length(column);
    for (int j = 0; j < 3; ++j) {
      const double whole = i == j ? std::round(column[j] * 1000) / 1000 : 0;
      if (std::abs(column[j] - whole) <= noise) column[j] = whole;
    }
  }
  return {{transform.offset, to_quat(rotation)}, stretch};
}

Rig::Rig(const MeshFile& model, const Conversion& conversion, const MeshFile::Clip* clip)
    : model_(model), conversion_(conversion), moves_(model.nodes.size()), morphs_(model.nodes.size()) {
  const ActionFit fit(model);
  std::vector<int> best_move(model.nodes.size()), best_morph(model.nodes.size());
  for (const MeshFile::Clip& candidate : clip != nullptr ? std::span(clip, 1) : std::span(model.clips)) {
    for (const MeshFile::Channel& channel : candidate.channels) {
      const MeshFile::Channel*& chosen = (channel.transform ? moves_ : morphs_)[channel.node];
      int& best = (channel.transform ? best_move : best_morph)[channel.node];
      if (const int score = fit.of(candidate, channel); chosen == nullptr || score > best) {
        chosen = &channel;
        best = score;
      }
    }
  }
}

Affine Rig::file_transform_of(std::uint32_t node, std::optional<double> time) const {
  Affine transform;
  for (; node != kNone; node = model_.nodes[node].parent) {
    transform =
        (time && moves_[node] != nullptr ? moves_[node]->transform(*time) : model_.nodes[node].rest) * transform;
  }
  return transform;
}

Affine Rig::transform_of(std::uint32_t node, std::optional<double> time) const {
  const Affine transform = file_transform_of(node, time);
  const Mat3& axes = conversion_.axes;
  return {turned_tensor(transform.linear, axes), axes * transform.offset * conversion_.scale};
}

std::vector<double> Rig::weights_of(std::uint32_t node, std::optional<double> time) const {
  return time && morphs_[node] != nullptr ? morphs_[node]->weights(*time) : model_.nodes[node].morph_weights;
}

SourceMesh Rig::own_source(std::span<const std::uint32_t> surfaces) const {
  RenderSurface render{model_.surfaces[surfaces[0]].mesh, {conversion_.axes * conversion_.scale}};
  if (surfaces.size() > 1) {
    RenderMesh whole;
    for (const std::uint32_t surface : surfaces) append(whole, *model_.surfaces[surface].mesh);
    render.mesh = std::make_shared<RenderMesh>(std::move(whole));
  }
  return {transformed(collision_mesh_of(*render.mesh, model_), render.placement),
          {},
          render,
          model_.numbers_points_by_first_use};
}

SourceMesh Rig::source_of(std::span<const std::uint32_t> nodes, const Affine& frame) const {
  if (nodes.empty()) throw InputError("the file has physics, but shows no faces; use it as a scene, or include it");
  const Affine to_frame = frame * Affine{conversion_.axes * conversion_.scale};
  RenderSurface render{nullptr, to_frame};
  if (const auto& surfaces = model_.nodes[nodes[0]].surfaces;
      nodes.size() == 1 && surfaces.size() == 1 && !can_deform(nodes[0])) {
    render = {model_.surfaces[surfaces[0]].mesh, to_frame * file_transform_of(nodes[0], std::nullopt)};
  } else {
    RenderMesh whole;
    for (const std::uint32_t node : nodes) {
      for (const std::uint32_t index : model_.nodes[node].surfaces) {
        const MeshFile::Surface& surface = model_.surfaces[index];
        RenderMesh placed = transformed(*surface.mesh, file_transform_of(node, std::nullopt));
        if (can_deform(node)) pose_vertices(posed(surface, node, std::nullopt).vertices, placed);
        append(whole, placed);
      }
    }
    render.mesh = std::make_shared<RenderMesh>(std::move(whole));
  }
  return {transformed(mesh_of(nodes, std::nullopt), frame), {}, render, model_.numbers_points_by_first_use};
}

TriangleMesh Rig::posed(const MeshFile::Surface& surface, std::uint32_t node, std::optional<double> time) const {
  TriangleMesh mesh = collision_mesh_of(*surface.mesh, model_);
  const std::vector<double> weights = weights_of(node, time);
  for (std::size_t target = 0; target < std::min(weights.size(), surface.morph_targets.size()); ++target) {
    if (weights[target] == 0) continue;  // cached points have a target for each sample
    for (std::size_t v = 0; v < mesh.vertices.size(); ++v)
      mesh.vertices[v] += surface.morph_targets[target][v] * weights[target];
  }

  // A skinned vertex follows its bones, and any other its node.
  std::vector<std::pair<Vec3, double>> sums(surface.bones.empty() ? 0 : mesh.vertices.size());
  for (const MeshFile::Bone& bone : surface.bones) {
    const Affine transform = file_transform_of(bone.node, time) * bone.from_surface;
    for (const auto& [v, weight] : bone.weights) {
      sums[v] = {sums[v].first + transform * mesh.vertices[v] * weight, sums[v].second + weight};
    }
  }
  mesh = transformed(std::move(mesh), file_transform_of(node, time));
  for (std::size_t v = 0; v < sums.size(); ++v) {
    if (sums[v].second > 0) mesh.vertices[v] = sums[v].first / sums[v].second;
  }
  return mesh;
}

TriangleMesh Rig::mesh_of(std::span<const std::uint32_t> nodes, std::optional<double> time) const {
  TriangleMesh mesh;
  for (const std::uint32_t node : nodes) {
    for (const std::uint32_t surface : model_.nodes[node].surfaces)
      append(mesh, posed(model_.surfaces[surface], node, time));
  }
  return transformed(std::move(mesh), {conversion_.axes * conversion_.scale});
}

bool Rig::can_deform(std::uint32_t node) const {
  return std::ranges::any_of(model_.nodes[node].surfaces, [&](std::uint32_t surface) {
    return !model_.surfaces[surface].bones.empty() || !model_.surfaces[surface].morph_targets.empty();
  });
}

}  // namespace kiln
