#include "core/build/fracture/pieces.h"

#include "core/build/fracture/fracture.h"
#include "core/build/shapes.h"
#include "core/geometry/mass_properties.h"
#include "core/geometry/render_mesh.h"

namespace kiln {
namespace {

// `to_body` takes a point from the world of the body's file.
void choose_cracks(const spec::Fracture& cut, const Shape& shape, const Pose& to_body, FracturePattern& pattern) {
  if (*cut.pattern != spec::CrackPattern::kRadial)
    forbid(R"(only radial cracks have this; add "pattern": "radial", or remove it)", cut.impact, cut.normal);
  if (*cut.pattern != spec::CrackPattern::kSplinters)
    forbid(R"(only splinters have this; add "pattern": "splinters", or remove it)", cut.grain, cut.elongation);
  if (*cut.pattern == spec::CrackPattern::kVoronoi) return;

  // A body turns most easily about its longest direction, and least about its thinnest.
  const MassProperties mass = mass_properties(shape);
  const PrincipalAxes axes = principal_axes(mass.inertia);
  const auto axis = [&](double sign) {
    return rotate(axes.rotation, kIdentity.column(largest_axis(axes.moments * sign)));
  };
  if (*cut.pattern == spec::CrackPattern::kSplinters) {
    pattern.grain = {direction_of(cut.grain, axis(-1)), *cut.elongation};
    return;
  }
  if (pattern.cells < kFewestRays)
    cut.pieces.fail("radial cracks make at least " + counted(kFewestRays, "piece") + "; ask for more");
  if (cut.focus.given()) forbid("the cracks start at the point of the focus; remove this or focus", cut.impact);
  const Vec3 usual = pattern.focus ? pattern.focus->point : mass.centre;
  pattern.impact = {cut.impact.given() ? to_parent(to_body, *cut.impact) : usual, direction_of(cut.normal, axis(1))};
}

std::vector<BodyDescription> cut_into_bodies(const BodyDescription& whole, const FracturePattern& pattern,
                                             BuildContext& context) {
  SceneDescription& scene = context.scene;
  std::vector<Fragment> fragments =
      fracture(scene.shapes[whole.shape], pattern, whole.display != kNone ? scene.shapes[whole.display] : Shape{});
  const MassProperties solid = mass_properties(scene.shapes[whole.shape]);
  // A round shape's facets hold a little less than it does, so the mass is shared out and not worked out anew.
  const double mass = whole.mass.value_or(scene.materials[whole.material].density * solid.volume);
  double volume = 0;
  for (const Fragment& fragment : fragments) volume += fragment.volume;
  const std::uint32_t cells = fragments.empty() ? 0 : std::max(pattern.cells, fragments.back().cell + 1);

  std::vector<BodyDescription> pieces;
  int rank = 0;
  for (std::size_t i = 0; i < fragments.size(); ++i) {
    Fragment& fragment = fragments[i];
    BodyDescription& piece = pieces.emplace_back(whole);
    // "wall_017" for the largest fragment of cell 17, then "wall_017_2" and so on.
    rank = i > 0 && fragments[i - 1].cell == fragment.cell ? rank + 1 : 1;
    piece.name += "_" + padded_index(fragment.cell, cells) + (rank > 1 ? "_" + std::to_string(rank) : "");
    if (pattern.roughness.amount > 0) {
      const Mesh& shown = std::get<Mesh>(fragment.display.parts[0].primitive);
      context.rough_triangles += static_cast<double>(shown.render->mesh->triangles.size());
    }
    piece.shape = add_shape(std::move(fragment.shape), scene);
    piece.display = add_shape(std::move(fragment.display), scene);
    piece.pose.position = to_parent(whole.pose, fragment.pivot);
    piece.velocity += cross(whole.angular_velocity, rotate(whole.pose.rotation, fragment.centre - solid.centre));
    piece.mass = mass * (fragment.volume / volume);
  }
  return pieces;
}

}  // namespace

void check_can_be_cut(const BodyDescription& whole, const spec::Origin& place, const BuildContext& context) {
  const auto refuse = [&](const std::string& fault) { place.fail(in_quotes(whole.name) + " " + fault); };
  for (const Part& part : context.scene.shapes[whole.shape].parts) {
    if (std::holds_alternative<Plane>(part.primitive)) refuse("is an endless plane, which cannot be cut; use a box");
    if (const auto* hull = std::get_if<Hull>(&part.primitive); hull != nullptr && hull->mass)
      refuse(R"(is decomposed into hulls that overlap; use "as": "concave", and the mesh itself is cut)");
    const auto* mesh = std::get_if<Mesh>(&part.primitive);
    if (mesh == nullptr) continue;
    if (!mesh->solid) refuse(R"(is a soup, with no inside to cut; close the mesh, or use "as": "concave")");
    if (mesh->animation) refuse(R"(deforms, and only a rigid mesh can be cut; say "deform": false)");
  }
}

std::vector<BodyDescription> pieces_of(const spec::BodySettings& given, const BodyDescription& whole,
                                       const Pose& file_pose, MaterialTable& materials, BuildContext& context) {
  const spec::Fracture& cut = *given.fracture;
  const spec::Brittleness& brittle = cut.brittleness;
  forbid(R"(only a brittle body has this; add "method": "peridynamic", or remove it)", brittle.preset,
         brittle.youngs_modulus, brittle.fracture_energy, brittle.strength, brittle.spacing);
  cut.pieces.require();
  FracturePattern pattern{.cells = static_cast<std::uint32_t>(*cut.pieces), .seed = *cut.seed + context.seed};
  if (cut.focus.given()) {
    pattern.focus = {to_parent(inverse(whole.pose) * file_pose, *cut.focus->point), *cut.focus->radius,
                     *cut.focus->share};
  }
  pattern.inner_material =
      cut.inner_material.given() ? materials.find(cut.inner_material) : materials.inner_material_of(whole.material);
  pattern.keeps_pivot = whole.type == BodyType::kKinematic;  // keys turn a body about its pivot

  forbid("each piece of a fractured body has its own; remove this or fracture", given.centre_of_mass, given.inertia,
         given.display);
  check_can_be_cut(whole, cut.origin, context);
  choose_cracks(cut, context.scene.shapes[whole.shape], inverse(whole.pose) * file_pose, pattern);
  if (!cut.roughness.given()) forbid(R"(only rough cracks have this; add a "roughness", or remove it)", cut.detail);
  pattern.roughness = {*cut.roughness, cut.detail.if_given(), context.rough_triangles};
  return cut.origin.blame([&] { return cut_into_bodies(whole, pattern, context); },
                          "cannot cut " + in_quotes(whole.name) + ": ");
}

}  // namespace kiln
