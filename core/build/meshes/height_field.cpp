#include "core/build/meshes/mesh_table.h"

namespace kiln {
namespace {

HeightMap height_map_of(const spec::Field<std::vector<std::vector<double>>>& rows) {
  rows.require();
  HeightMap map{rows->front().size(), {}};
  for (std::size_t i = 0; i < rows->size(); ++i) {
    const std::vector<double>& row = (*rows)[i];
    if (row.size() != map.columns) {
      rows.origin().item(i).fail("expected a row of " + std::to_string(map.columns) +
                                 " heights, as the first is, but found " + std::to_string(row.size()));
    }
    map.heights.insert(map.heights.end(), row.begin(), row.end());
  }
  return map;
}

// Centred on the origin with y up: columns follow each other along x, and rows along z.
TriangleMesh triangulate(const HeightMap& map, double width, double depth, double height_scale) {
  const std::uint32_t columns = map.columns, rows = map.rows();
  TriangleMesh mesh;
  mesh.vertices.reserve(map.heights.size());
  mesh.triangles.reserve(2 * map.heights.size());
  for (std::uint32_t row = 0; row < rows; ++row) {
    for (std::uint32_t column = 0; column < columns; ++column) {
      const std::uint32_t here = row * columns + column;
      mesh.vertices.push_back({width * (column / (columns - 1.0) - 0.5), map.heights[here] * height_scale,
                               depth * (row / (rows - 1.0) - 0.5)});
      if (row == 0 || column == 0) continue;
      const std::uint32_t before = here - columns - 1;
      mesh.triangles.insert(mesh.triangles.end(), {{before, here - 1, here}, {before, here, before + 1}});
    }
  }
  return mesh;
}

}  // namespace

Shape MeshTable::height_field(const spec::HeightField& given, const ShapeRequest& request) {
  forbid_together(given.heights, given.file);
  forbid_together(given.size, given.spacing);
  const auto read = [&] { return assets_.height_map(given.file->resolved); };
  const HeightMap map =
      given.file.given() ? given.file.origin().blame(read, request.label()) : height_map_of(given.heights);
  if (map.columns < 2 || map.rows() < 2) given.origin.fail("a height field needs at least 2 rows of 2 heights");

  const auto [width, depth] =
      given.size.value_or({*given.spacing * (map.columns - 1), *given.spacing * (map.rows() - 1)});
  TriangleMesh mesh = triangulate(map, width, depth, *given.height_scale);
  const Aabb bounds = bounds_of(mesh.vertices);
  if (!(std::max(bounds.high.y, -bounds.low.y) <= kSizeRange.high))
    given.origin.fail("a height is beyond the limit of 1e9");
  if (context_.scene.up == UpAxis::kZ) mesh = transformed(std::move(mesh), {kYUpToZUp});
  return {{{Mesh{.mesh = std::make_shared<TriangleMesh>(std::move(mesh)), .ground_up = up_vector(context_.scene.up)}}}};
}

}  // namespace kiln
