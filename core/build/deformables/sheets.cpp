// Cloth and shells.
#include <set>

#include "core/build/deformables/draft.h"
#include "core/geometry/mass_properties.h"
#include "core/geometry/tessellate.h"
#include "core/mesh/refine.h"
#include "core/mesh/surface_index.h"
#include "core/mesh/topology.h"

namespace kiln {
namespace {

using ShapeField = spec::Field<spec::ShapeRef>;

// Round values, in the order of spec::Fabric.
struct FabricValues {
  double mass_per_area;   // kg/m^2
  double stretch, shear;  // N/m
  double bend;            // N m
};

constexpr FabricValues kFabrics[] = {{0.15, 2000, 30, 1e-5}, {0.05, 1000, 8, 1e-6},   {0.06, 3000, 40, 3e-6},
                                     {0.4, 6000, 150, 1e-4}, {0.5, 20000, 400, 3e-4}, {1, 20000, 7000, 1e-3},
                                     {0.5, 700, 250, 1.5e-5}};

std::array<std::uint32_t, 2> cell_counts(const spec::Field<spec::Resolution>& given, double width, double height) {
  if (const auto* both = given.as<spec::CellCounts>())
    return {static_cast<std::uint32_t>((*both)[0]), static_cast<std::uint32_t>((*both)[1])};
  const double cell = std::max(width, height) / (given.given() ? *given.as<spec::Int>() : given.key().default_value);
  const auto cells_in = [&](double side) { return static_cast<std::uint32_t>(std::max(1.0, std::round(side / cell))); };
  return {cells_in(width), cells_in(height)};
}

void name_grid_places(std::uint32_t columns, std::uint32_t rows, Draft& draft) {
  const std::uint32_t stride = columns + 1, last_row = rows * stride;
  draft.places = {{"top_left", {0}},
                  {"top_right", {columns}},
                  {"bottom_left", {last_row}},
                  {"bottom_right", {last_row + columns}},
                  {"corners", {0, columns, last_row, last_row + columns}}};
  for (std::uint32_t column = 0; column <= columns; ++column) {
    draft.places["top"].push_back(column);
    draft.places["bottom"].push_back(last_row + column);
  }
  for (std::uint32_t row = 0; row <= rows; ++row) {
    draft.places["left"].push_back(row * stride);
    draft.places["right"].push_back(row * stride + columns);
  }
}

// Its points run from left to right, in rows from the top.
TriangleMesh rectangle_of(const spec::Cloth& given, Draft& draft) {
  const auto [width, height] = *given.size;
  const auto [columns, rows] = cell_counts(given.resolution, width, height);
  const Vec3 up = up_vector(draft.context.scene.up);
  const Vec3 to_top = *given.upright ? up : cross(up, kUnitX);
  TriangleMesh grid;
  for (std::uint32_t row = 0; row <= rows; ++row) {
    for (std::uint32_t column = 0; column <= columns; ++column) {
      const std::uint32_t a = grid.vertices.size(), b = a + 1, c = a + columns + 1, d = c + 1;
      grid.vertices.push_back(kUnitX * (width * (1.0 * column / columns - 0.5)) +
                              to_top * (height * (0.5 - 1.0 * row / rows)));
      if (row == rows || column == columns) continue;
      // The diagonals alternate, so that the cloth folds alike either way.
      const bool falls = (row + column) % 2 == 0;
      grid.triangles.push_back({a, c, falls ? d : b});
      grid.triangles.push_back({falls ? a : c, d, b});
    }
  }
  name_grid_places(columns, rows, draft);

  RenderMesh shown = render_mesh_of(grid);
  std::vector<Float2>& uvs = shown.uv_sets.emplace_back().uvs.values;
  for (std::uint32_t row = 0; row <= rows; ++row) {
    for (std::uint32_t column = 0; column <= columns; ++column)
      uvs.push_back({1.0F * column / columns, 1 - 1.0F * row / rows});
  }
  draft.show(std::move(shown));
  return grid;
}

double side_length(const TriangleMesh& mesh, const Triangle& triangle, int side) {
  return length(mesh.vertices[triangle[side]] - mesh.vertices[triangle[(side + 1) % 3]]);
}

double longest_side(const TriangleMesh& mesh, const Triangle& triangle) {
  return std::max({side_length(mesh, triangle, 0), side_length(mesh, triangle, 1), side_length(mesh, triangle, 2)});
}

void check_sheet(const TriangleMesh& mesh, const ShapeField& shape, const Draft& draft) {
  for_each_edge(mesh, [&](std::span<const EdgeUse> uses) {
    if (uses.size() <= 2) return;
    shape.fail(std::to_string(uses.size()) + " faces share the edge from " + point_text(mesh.vertices[uses[0].from]) +
               " to " + point_text(mesh.vertices[uses[0].to]) +
               ", and a sheet allows two; delete or detach the others");
  });
  if (!draft.item.self_collision) return;
  SurfaceIndex(mesh).for_each_crossing([&](std::uint32_t triangle, std::uint32_t) {
    shape.fail("the mesh passes through itself near " + point_text(mesh.vertices[mesh.triangles[triangle][0]]) +
               R"(, and could never come free; mend it, or give "self_collision": false)");
  });
}

std::optional<TriangleMesh> round_surface(const Primitive& primitive, double edge, const Draft& draft) {
  if (const auto* sphere = std::get_if<Sphere>(&primitive)) return geodesic_sphere(sphere->radius, edge);
  const auto* cylinder = std::get_if<Cylinder>(&primitive);
  const auto* capsule = std::get_if<Capsule>(&primitive);
  if (cylinder == nullptr && capsule == nullptr) return {};
  // However long its edges may be, a thin one has a ring of six points for each radius of its length.
  draft.check_point_count(
      12 * (cylinder != nullptr ? cylinder->half_height / cylinder->radius : capsule->half_length / capsule->radius),
      "make it thicker, or make it a rope");
  return cylinder != nullptr ? even_surface(*cylinder, edge) : even_surface(*capsule, edge);
}

// A modeller's plane is often a single face.
void warn_if_too_coarse(const TriangleMesh& mesh, const spec::Cloth& given, const Draft& draft) {
  const spec::Mesh* source = draft.as_mesh(given.shape);
  if (given.mesh.edge_length.given() || source == nullptr || !source->file.given()) return;
  const double size = length(bounds_of(mesh.vertices).size());
  double longest = 0;
  for (const Triangle& triangle : mesh.triangles) longest = std::max(longest, longest_side(mesh, triangle));
  if (longest <= size / 2) return;
  draft.context.warn(given.shape.origin(),
                     "the mesh of " + draft.quoted_name() + " has edges up to " + rounded_text(longest) +
                         " long, and cloth bends only between faces; divide it, as with \"edge_length\": " +
                         rounded_text(size / 30, 1));
}

// Meshes are taken as they are, and other shapes are cut into even triangles, unless edge_length says otherwise.
TriangleMesh triangles_of(const Shape& shape, const ShapeField& given, const spec::Field<double>& edge_length,
                          const Draft& draft) {
  const Part& first = shape.parts.front();
  const auto* triangles = std::get_if<Mesh>(&first.primitive);
  const double area = surface_area(tessellate(shape).mesh);
  const double edge = edge_length.value_or(std::sqrt(area / 300));
  draft.check_point_count(4 * area / square(edge), "raise edge_length");
  if (auto round = shape.parts.size() == 1 ? round_surface(first.primitive, edge, draft) : std::nullopt) {
    for (Vec3& vertex : round->vertices) vertex = to_parent(first.pose, vertex);
    return std::move(*round);
  }
  TriangleMesh mesh = tessellate(shape, {24}).mesh;
  check_sheet(mesh, given, draft);
  if (!edge_length.given() && triangles != nullptr) return mesh;
  if (!refine(mesh, edge_length.given() ? edge : 1.5 * edge, kMostDeformablePoints))
    draft.check_point_count(2.0 * kMostDeformablePoints, "raise edge_length");
  return mesh;
}

TriangleMesh sheet_of(const ShapeField& given, const spec::Field<double>& edge_length, Draft& draft) {
  const Shape shape = draft.shape(given);
  draft.source = draft.as_mesh(given);
  if (const spec::Mesh* source = draft.source) {
    const auto* kept = std::get_if<Mesh>(&shape.parts.front().primitive);
    if (kept != nullptr && kept->render) draft.points_by_vertex = kept->render->followed;
    draft.renumbers_its_mesh =
        kept == nullptr || (!kept->render && kept->mesh->vertices.size() != source->vertices->size());
  }
  TriangleMesh mesh = triangles_of(shape, given, edge_length, draft);
  draft.show_as(shape, mesh);
  return mesh;
}

// Contact keeps this distance between all parts of a sheet, so it must be well below the size of a triangle.
double thickness_of(const TriangleMesh& mesh, const spec::Field<double>& given, Draft& draft) {
  double sum = 0, narrowest = kInfinity;
  Vec3 narrowest_at;
  for (const Triangle& triangle : mesh.triangles) {
    for (int side = 0; side < 3; ++side) sum += side_length(mesh, triangle, side);
    const double height = 2 * length(area_vector(mesh, triangle)) / longest_side(mesh, triangle);
    if (height < narrowest) {
      narrowest = height;
      narrowest_at = mesh.vertices[triangle[0]];
    }
  }
  draft.spacing = sum / (3.0 * static_cast<double>(mesh.triangles.size()));
  const std::string sliver = "a triangle of " + draft.quoted_name() + " near " + point_text(narrowest_at) +
                             " is only " + rounded_text(narrowest) + " across";
  if (!(narrowest > 1e-4 * draft.spacing))
    draft.origin.fail(sliver + ", too thin to simulate; make the triangles more even");
  const double thickness =
      given.value_or(std::min(draft.millimetres(2), std::clamp(narrowest / 2, draft.spacing / 50, draft.spacing / 5)));
  if (thickness > narrowest && draft.item.self_collision) {
    draft.context.warn(draft.origin, sliver + ", less than the thickness of " + rounded_text(thickness) +
                                         ", so it may wrinkle there; lower thickness, or use larger triangles");
  }
  return thickness;
}

}  // namespace

void make_form(const spec::Cloth& given, Draft& draft) {
  forbid_together(given.shape, given.size, given.resolution, given.upright);
  forbid_together(given.size, given.mesh.edge_length);
  const bool is_rectangle = given.size.given();
  if (!is_rectangle && !given.shape.given()) given.origin.fail("a cloth needs a size, for a rectangle, or a shape");
  TriangleMesh mesh = is_rectangle ? rectangle_of(given, draft) : sheet_of(given.shape, given.mesh.edge_length, draft);
  if (!is_rectangle) warn_if_too_coarse(mesh, given, draft);
  std::set<std::uint32_t> rim;
  for (const EdgeUse& edge : open_edges(mesh)) rim.insert({edge.from, edge.to});
  if (!rim.empty()) draft.places["edges"].assign(rim.begin(), rim.end());

  const FabricValues& fabric = kFabrics[static_cast<std::size_t>(*given.fabric)];
  Cloth cloth{.thickness = thickness_of(mesh, given.mesh.thickness, draft),
              .mass_per_area = draft.context.converted(given.mass_per_area, fabric.mass_per_area),
              .stretch_stiffness = given.stretch_stiffness.value_or(fabric.stretch),
              .shear_stiffness = given.shear_stiffness.value_or(fabric.shear),
              .bend_stiffness = draft.context.converted(given.bend_stiffness, fabric.bend),
              .warp = direction_of(given.warp, kUnitX),
              .rests_flat = given.rests_flat.value_or(is_rectangle),
              .tear_strain = *given.tear_strain};
  cloth.triangles = std::move(mesh.triangles);
  draft.item.points = std::move(mesh.vertices);
  draft.item.form = std::move(cloth);
}

void make_form(const spec::Shell& given, Draft& draft) {
  TriangleMesh mesh = sheet_of(given.shape, given.mesh.edge_length, draft);
  if (const std::vector<EdgeUse> open = open_edges(mesh); !open.empty()) {
    given.shape.fail("a shell holds gas, but the mesh is open at " + point_text(mesh.vertices[open[0].from]) +
                     "; close it, or make it a cloth");
  }
  if (!is_closed(mesh) || !(enclosed_mass_properties(mesh).volume > 0))
    given.shape.fail("the mesh has no inside to hold gas; mend it, or make it a cloth");
  Shell shell{.thickness = thickness_of(mesh, given.mesh.thickness, draft),
              .mass_per_area = draft.context.converted(given.mass_per_area),
              .stretch_stiffness = *given.stretch_stiffness,
              .bend_stiffness = draft.context.converted(given.bend_stiffness),
              .pressure = draft.context.converted(given.pressure)};
  shell.triangles = std::move(mesh.triangles);
  draft.item.points = std::move(mesh.vertices);
  draft.item.form = std::move(shell);
}

}  // namespace kiln
