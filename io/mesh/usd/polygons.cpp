#include "io/mesh/usd/polygons.h"

#include <numeric>

#include "core/base/error.h"
#include "io/mesh/read_mesh_file.h"
#include "io/mesh/usd/implicit_shapes.h"

namespace kiln::usd {

std::vector<Vec3> points_in(const Reply& packed) {
  std::vector<Vec3> points;
  for (const auto& [x, y, z] : unpacked<Float3>(packed)) {
    if (!is_finite(Vec3{x, y, z})) throw InputError("it has a point that is not finite; mend it");
    points.push_back({widened(x), widened(y), widened(z)});
  }
  return points;
}

Polygons::Polygons(const Reply& given) {
  if (given.at("type") == "Mesh") {
    read_faces(given);
    return;
  }
  ImplicitShape shape = implicit_shape_of(given);
  mesh = std::move(shape.mesh);
  form = shape.form;
  given_faces.resize(given_face_count = mesh.face_sizes.size());
  std::iota(given_faces.begin(), given_faces.end(), 0);
  given_corners_.resize(mesh.corners.size());
  std::iota(given_corners_.begin(), given_corners_.end(), 0);
}

void Polygons::read_faces(const Reply& given) {
  mesh.vertices = points_in(given.at("points"));
  // A negative number becomes one that is too large.
  const auto sizes = unpacked<std::uint32_t>(given.at("face_sizes"));
  const auto corners = unpacked<std::uint32_t>(given.at("corners"));
  if (std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0}) != corners.size())
    throw InputError("its faceVertexCounts do not add up to the number of its faceVertexIndices; export it again");
  if (std::ranges::any_of(corners, [&](std::uint32_t vertex) { return vertex >= mesh.vertices.size(); }))
    throw InputError("its faceVertexIndices name a point that it does not have; export it again");
  std::vector<bool> is_hole(given_face_count = sizes.size());
  for (const std::uint32_t face : unpacked<std::uint32_t>(given.at("holes"))) {
    if (face < is_hole.size()) is_hole[face] = true;
  }
  const bool is_reversed = given.at("left_handed");
  for (std::uint32_t face = 0, first = 0; face < sizes.size(); first += sizes[face++]) {
    const std::uint32_t size = sizes[face];
    points_and_lines += size < 3 ? 1 : 0;
    if (size < 3 || is_hole[face]) continue;
    given_faces.push_back(face);
    mesh.face_sizes.push_back(size);
    for (std::uint32_t i = 0; i < size; ++i) {
      given_corners_.push_back(first + (is_reversed ? (size - i) % size : i));
      mesh.corners.push_back(corners[given_corners_.back()]);
    }
  }
  triangulate_faces(mesh);
}

std::optional<std::vector<std::uint32_t>> Polygons::indices_of(const Reply& primvar, std::size_t values) const {
  const std::string how = primvar.at("interpolation");
  const bool is_by_vertex = how == "vertex" || how == "varying", is_indexed = primvar.contains("indices");
  if (is_by_vertex && !is_indexed && values == mesh.vertices.size()) return std::vector<std::uint32_t>();
  const auto given = unpacked<std::uint32_t>(member(primvar, "indices"));
  std::vector<std::uint32_t> indices;
  indices.reserve(mesh.corners.size());
  for (std::size_t face = 0; face < mesh.face_sizes.size(); ++face) {
    for (std::uint32_t i = 0; i < mesh.face_sizes[face]; ++i) {
      std::uint32_t index = 0;
      if (is_by_vertex) index = mesh.corners[indices.size()];
      if (how == "uniform") index = given_faces[face];
      if (how == "faceVarying") index = given_corners_[indices.size()];
      if (is_indexed) index = index < given.size() ? given[index] : kNone;
      if (index >= values) return {};
      indices.push_back(index);
    }
  }
  return indices;
}

}  // namespace kiln::usd
