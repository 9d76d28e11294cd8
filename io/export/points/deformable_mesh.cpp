#include "io/export/points/deformable_mesh.h"

#include <numeric>

#include "io/export/points/rope_tube.h"
#include "io/export/points/torn_mesh.h"

namespace kiln {
namespace {

// For a deformable that has no render mesh: its own triangles.
RenderSurface bare_surface(const ShotDeformable& item, std::vector<Vec3> points) {
  points.resize(item.points);
  auto followed = std::make_shared<std::vector<std::uint32_t>>(item.points);
  std::iota(followed->begin(), followed->end(), 0);
  return {std::make_shared<RenderMesh>(render_mesh_of({std::move(points), item.triangles})), {}, std::move(followed)};
}

}  // namespace

DeformableMesh::DeformableMesh(DeformableAnimation animation) : animation_(std::move(animation)) {
  const ShotDeformable& item = animation_.item();
  if (item.kind == DeformableKind::kRope) {
    mesh_ = tube_mesh(item, animation_.points(0));
    normals_ = MovingNormals(mesh_, mesh_.corners, Creases::kNowhere);
    return;
  }
  TornMesh torn =
      torn_mesh(item, item.render ? *item.render : bare_surface(item, animation_.points(0)), animation_.triangles());
  mesh_ = std::move(torn.mesh);
  followed_ = std::move(torn.followed);
  const bool is_solid = item.kind == DeformableKind::kSoftBody;
  normals_ = MovingNormals(mesh_, torn.welds, is_solid ? Creases::kAtSteepAngles : Creases::kNowhere);
}

std::vector<Vec3> DeformableMesh::vertices(std::size_t sample) {
  const std::vector<Vec3> points = animation_.points(sample);
  if (animation_.item().kind == DeformableKind::kRope) return tube_vertices(animation_.item(), points, first_spokes_);
  std::vector<Vec3> moved = mesh_.vertices;
  for (std::size_t vertex = 0; vertex < moved.size(); ++vertex) {
    if (followed_[vertex] != kNone) moved[vertex] = points[followed_[vertex]];
  }
  return moved;
}

std::vector<Vec3> DeformableMesh::normals(const std::vector<Vec3>& vertices, std::size_t sample) const {
  const std::size_t whole = animation_.item().points, made = whole + animation_.splits_made(sample);
  std::vector<std::uint32_t> sides = followed_;
  for (std::uint32_t& point : sides) {
    while (point != kNone && point >= made) point = animation_.splits()[point - whole].from;
  }
  return normals_.at(mesh_, vertices, sides);
}

MeshPose DeformableMesh::pose(std::size_t sample) {
  MeshPose posed{vertices(sample)};
  posed.normals = normals(posed.vertices, sample);
  return posed;
}

std::vector<Vec3> DeformableMesh::velocities(std::size_t sample) const {
  const std::vector<Vec3> by_point = animation_.velocities(sample);
  std::vector<Vec3> by_vertex;
  by_vertex.reserve(followed_.size());
  for (const std::uint32_t point : followed_) by_vertex.push_back(point != kNone ? by_point[point] : Vec3{});
  return by_vertex;
}

}  // namespace kiln
