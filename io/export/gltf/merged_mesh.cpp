#include "io/export/gltf/merged_mesh.h"

#include "io/export/gltf/gltf_surface.h"

namespace kiln {

double merged_scale(const RigidPiece& piece) {
  const double largest = std::ranges::max(piece.scales);
  return largest > 0 ? largest : 1;
}

std::vector<double> merged_shares(const RigidPiece& piece) {
  const double whole = merged_scale(piece);
  std::vector<double> shares = piece.scales;
  for (double& share : shares) share /= whole;
  return shares;
}

const MergedMesh::FlatShape& MergedMesh::flat_shape(std::uint32_t shape) {
  if (const auto found = shapes_.find(shape); found != shapes_.end()) return found->second;
  const RenderMesh mesh = shown_mesh(document_.shot.shapes[shape], document_.options.geometry,
                                     {.plane_half_size = document_.plane_half_size});
  FlatShape made{FlatMesh(mesh, document_.convert, false)};
  made.rest = made.mesh.posed(rest_pose(mesh));
  return shapes_.try_emplace(shape, std::move(made)).first->second;
}

double MergedMesh::add_piece(const RigidPiece& piece, std::uint32_t tag) {
  const FlatShape& shape = flat_shape(piece.shape);
  const Pose first = document_.placed(piece.animation.samples.front().pose);
  const Vec3 centre = document_.convert.point(piece.animation.centre);
  const double scale = merged_scale(piece);
  MeshPose pose = shape.rest;
  double reach = 0;
  for (Vec3& vertex : pose.vertices) {
    vertex = to_parent(first, (vertex - centre) * scale);
    reach = std::max(reach, length(vertex - first.position));
  }
  for (Vec3& normal : pose.normals) normal = rotate(first.rotation, normal);
  add(shape.mesh, pose, std::vector(shape.mesh.size(), tag), piece.material,
      backs_of(document_.shot.shapes[piece.shape]));
  return reach;
}

void MergedMesh::add(const FlatMesh& flat, const MeshPose& pose, std::span<const std::uint32_t> tags,
                     std::uint32_t material, BackFaces backs) {
  for (std::size_t slot = 0; slot < flat.triangles.size(); ++slot) {
    const FaceMaterial shown = flat.slots.shown(slot, document_.shot, material);
    Batch& batch = batches_[{document_.material_of(shown, backs), shown.has_vertex_colours}];
    batch.uv_sets.resize(std::max(batch.uv_sets.size(), flat.uv_sets.size()));
    for (std::vector<float>& set : batch.uv_sets) set.resize(2 * batch.tags.size());
    const auto add_vertex = [&](std::size_t vertex) {
      batch.pose.vertices.push_back(pose.vertices[vertex]);
      batch.pose.normals.push_back(pose.normals[vertex]);
      batch.tags.push_back(tags[vertex]);
      for (std::size_t set = 0; set < flat.uv_sets.size(); ++set) {
        for (std::size_t i = 0; i < 2; ++i) batch.uv_sets[set].push_back(flat.uv_sets[set][2 * vertex + i]);
      }
      for (std::size_t i = 0; i < 4 && shown.has_vertex_colours; ++i)
        batch.colours.push_back(flat.colours[4 * vertex + i]);
    };
    std::vector<std::uint32_t> places(flat.size(), kNone);  // in the batch
    for (Triangle triangle : flat.triangles[slot]) {
      for (std::uint32_t& vertex : triangle) {
        if (places[vertex] == kNone) {
          places[vertex] = batch.tags.size();
          add_vertex(vertex);
        }
        vertex = places[vertex];
      }
      batch.triangles.push_back(triangle);
    }
  }
}

std::size_t MergedMesh::uv_sets() const {
  std::size_t most = 0;
  for (const auto& [key, batch] : batches_) most = std::max(most, batch.uv_sets.size());
  return most;
}

std::optional<std::uint32_t> MergedMesh::write(const std::string& name, std::size_t least_uv_sets,
                                               const AddTags& add_tags) {
  GlbFile& glb = document_.glb;
  JsonList primitives;
  for (auto& [key, batch] : batches_) {
    batch.uv_sets.resize(std::max(batch.uv_sets.size(), least_uv_sets));
    for (std::vector<float>& set : batch.uv_sets) set.resize(2 * batch.tags.size());
    JsonLine attributes = add_pose(glb, batch.pose);
    add_uv_sets(glb, batch.uv_sets, attributes);
    if (!batch.colours.empty()) attributes.number("COLOR_0", glb.add_vertex_attribute(batch.colours, 4));
    add_tags(batch.tags, attributes);
    JsonLine primitive = JsonLine().object("attributes", attributes);
    primitives.add(primitive.number("indices", glb.add_triangles(batch.triangles)).number("material", key.first));
  }
  batches_.clear();
  if (primitives.empty()) return std::nullopt;
  return document_.meshes.add(JsonLine().text("name", name).list("primitives", primitives));
}

}  // namespace kiln
