#include "core/build/deformables/draft.h"
#include "core/geometry/shape_extent.h"
#include "core/geometry/tessellate.h"
#include "core/mesh/refine.h"
#include "core/mesh/repair.h"
#include "core/mesh/tetrahedra/tetrahedralize.h"

namespace kiln {
namespace {

TriangleMesh closed_surface(const Shape& shape, const spec::Origin& place, const Draft& draft) {
  TriangleMesh surface = tessellate(shape, {96}).mesh;
  if (is_closed(surface)) return surface;
  const Holes holes = fill_holes(surface);
  if (holes.area > 0.05 * surface_area(surface)) {
    draft.context.warn(place, "the mesh of " + draft.quoted_name() + " is open, so " + counted(holes.count, "hole") +
                                  " had to be filled to make it solid; close it, or make it a cloth");
  }
  return surface;
}

SolidMesh solid_mesh_of(const Shape& shape, const spec::SoftBody& given, const Draft& draft) {
  const TriangleMesh surface = closed_surface(shape, given.shape.origin(), draft);
  const spec::Origin& place = given.cell_size.given() ? given.cell_size.origin() : given.shape.origin();
  SolidMesh solid = place.blame([&] { return tetrahedralize(surface, given.cell_size.if_given()); });
  if (const double ratio = volume_of(solid) / solid.wanted_volume; std::abs(ratio - 1) > 0.1) {
    draft.context.warn(given.origin, draft.quoted_name() + " has parts that are thinner than its cells of " +
                                         rounded_text(solid.cell_size) + ", so its volume and mass are " +
                                         rounded_text(ratio, 2) + " times the shape's; lower cell_size");
  }
  return solid;
}

// A triangle that is larger than the cells could not bend with them.
void embed_display(const Shape& shape, const SolidMesh& mesh, Draft& draft, SoftSolid& solid) {
  TriangleMesh display = tessellate(shape, {32}).mesh;
  if (!refine(display, mesh.cell_size, kMostDeformablePoints))
    draft.check_point_count(2.0 * kMostDeformablePoints, "raise cell_size, or use a lighter mesh");
  draft.show_as(shape, display);
  solid.display_points = embed(display.vertices, mesh);
  solid.display_triangles = std::move(display.triangles);
}

// Far from the cells, their least strain would fling it about.
Shape display_of(const spec::Field<spec::ShapeRef>& given, const SolidMesh& mesh, const Draft& draft) {
  Shape display = draft.shape(given);
  const Aabb cells = bounds_of(mesh.points), shown = bounds_of(display), reach = grown(cells, length(cells.size()));
  if (merged(reach, shown) == reach) return display;
  given.fail("this lies from " + point_text(shown.low) + " to " + point_text(shown.high) +
             ", far beyond the shape that is to carry it, from " + point_text(cells.low) + " to " +
             point_text(cells.high) + "; give the two the same scale and pivot");
}

}  // namespace

void make_form(const spec::SoftBody& given, Draft& draft) {
  SoftSolid solid{.youngs_modulus = draft.context.converted(given.youngs_modulus),
                  .poissons_ratio = *given.poissons_ratio,
                  .yield_stress = draft.context.converted(given.yield_stress)};
  const Shape shape = draft.shape(given.shape);
  SolidMesh mesh = solid_mesh_of(shape, given, draft);
  if (given.display.given()) {
    embed_display(display_of(given.display, mesh, draft), mesh, draft, solid);
  } else if (shape.parts.size() > 1 || !std::holds_alternative<Box>(shape.parts[0].primitive)) {
    embed_display(shape, mesh, draft, solid);
  }
  if (given.squash.given()) {
    for (const Vec3& point : mesh.points) draft.item.start_points.push_back(times(point, *given.squash));
  }
  solid.boundary = boundary_of(mesh.tetrahedra);
  if (solid.display_points.empty()) draft.show_as(shape, {mesh.points, solid.boundary});
  solid.tetrahedra = std::move(mesh.tetrahedra);
  solid.cells = std::move(mesh.cells);
  draft.spacing = mesh.cell_size;
  draft.renumbers_its_mesh = draft.as_mesh(given.shape) != nullptr;
  draft.item.points = std::move(mesh.points);
  draft.item.form = std::move(solid);
}

}  // namespace kiln
