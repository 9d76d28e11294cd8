#include "io/scene/read_height_field.h"

#include "io/mesh/height_map.h"
#include "io/scene/limits.h"

namespace kiln {
namespace {

HeightMap read_rows(const JsonValue& rows) {
  HeightMap map{rows.item(0).size(), {}};
  for (const JsonValue& row : rows.items()) {
    row.require_size(map.columns, "a row of " + std::to_string(map.columns) + " heights, as the first is");
    for (const JsonValue& height : row.items()) map.heights.push_back(height.number());
  }
  return map;
}

}  // namespace

Shape read_height_field(const JsonValue& value, const ShapeRequest& request, SceneContext& context) {
  value.allow_keys({"type", "heights", "file", "size", "spacing", "height_scale"});
  value.forbid_together("heights", "file");
  value.forbid_together("size", "spacing");
  HeightMap map;
  if (const auto file = value.find("file")) {
    context.files.push_back(file->file_path());
    blaming(*file, "", request, [&] { map = read_height_map(context.files.back()); });
  } else {
    map = read_rows(value.at("heights"));
  }
  if (map.columns < 2 || map.rows() < 2) value.fail("a height field needs at least 2 rows of 2 heights");

  const double spacing = value.number_or("spacing", 1, kSizeRange);
  double width = spacing * (map.columns - 1), depth = spacing * (map.rows() - 1);
  if (const auto size = value.find("size")) {
    size->require_size(2, "[width, depth]");
    width = size->item(0).number(kSizeRange);
    depth = size->item(1).number(kSizeRange);
  }
  TriangleMesh mesh = triangulate(map, width, depth, value.number_or("height_scale", 1));
  const Aabb bounds = bounds_of(mesh.vertices);
  if (!(std::max(bounds.high.y, -bounds.low.y) <= kSizeRange.high)) value.fail("a height is beyond the limit of 1e9");
  if (context.scene.up == UpAxis::kZ) mesh = transformed(std::move(mesh), {kYUpToZUp});
  return as_it_is({std::make_shared<TriangleMesh>(std::move(mesh))});
}

}  // namespace kiln
