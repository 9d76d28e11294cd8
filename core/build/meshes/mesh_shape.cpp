#include "core/build/meshes/mesh_shape.h"

#include <algorithm>
#include <numeric>
#include "core/base/error.h"
#include "core/geometry/affine.h"
#include "core/geometry/mass_properties.h"
#include "core/mesh/fitted.h"
#include "core/text/text.h"

namespace kiln {
namespace {

constexpr double kSmallHoles = 0.05;  // of the surface: more than this was left open on purpose

void check_range(std::span<const Vec3> vertices) {
  for (const Vec3& vertex : vertices) {
    if (!is_finite(vertex) || max_component(abs(vertex)) > 1e12) {
      throw InputError("a vertex is not a finite number below 1e12; mend the mesh or its transform");
    }
  }
}

// Returns the new number of each vertex. Those that no face uses come last. The faces' own `corners` decide, so that
// the numbers do not depend on how a face is cut into triangles.
std::vector<std::uint32_t> number_by_first_use(std::span<const std::uint32_t> corners, TriangleMesh& mesh,
                                               MeshAnimation& animation) {
  std::vector<std::uint32_t> numbers(mesh.vertices.size(), kNone);
  std::uint32_t count = 0;
  const auto number = [&](std::uint32_t vertex) {
    return numbers[vertex] == kNone ? numbers[vertex] = count++ : numbers[vertex];
  };
  for (const std::uint32_t vertex : corners) number(vertex);
  for (Triangle& triangle : mesh.triangles) {
    for (std::uint32_t& vertex : triangle) vertex = number(vertex);
  }
  for (std::uint32_t vertex = 0; vertex < numbers.size(); ++vertex) number(vertex);
  const auto reorder = [&](std::vector<Vec3>& vertices) {
    const std::vector<Vec3> former = vertices;
    for (std::size_t vertex = 0; vertex < former.size(); ++vertex) vertices[numbers[vertex]] = former[vertex];
  };
  reorder(mesh.vertices);
  std::ranges::for_each(animation.vertices, reorder);
  return numbers;
}

bool has_volume(const TriangleMesh& mesh) {
  const double area = surface_area(mesh);
  return enclosed_mass_properties(mesh).volume > 1e-7 * area * std::sqrt(area);
}

// A dent adds to the area much more than it takes from the volume, so both are compared.
bool is_convex(const TriangleMesh& mesh) {
  try {
    const TriangleMesh hull = triangulate(build_convex_hull(mesh.vertices));
    return enclosed_mass_properties(mesh).volume > enclosed_mass_properties(hull).volume * (1 - 1e-5) &&
           std::abs(surface_area(mesh) - surface_area(hull)) < 1e-6 * surface_area(hull);
  } catch (const InputError&) {
    return false;  // too thin for a hull
  }
}

std::string percent(double share) { return rounded_text(std::round(1e5 * share) / 1e3, 2) + "%"; }

std::shared_ptr<const TriangleMesh> solid_of(const RepairedMesh& source, MeshShape& made) {
  std::shared_ptr<const TriangleMesh> solid = source.mesh;
  Holes holes;
  if (!source.repairs.winding.closed) {
    if (source.animation)
      throw InputError(R"(an open mesh cannot be a deforming solid; close it, or use "as": "soup")");
    TriangleMesh filled = *source.mesh;
    holes = fill_holes(filled);
    solid = std::make_shared<TriangleMesh>(std::move(filled));
  }
  if (!has_volume(*solid)) throw InputError(R"(the mesh encloses no volume; give it thickness, or use "as": "soup")");
  if (holes.count > 0) {
    made.caveats.push_back(
        {"open_mesh", "the mesh is open but is used as a solid, so " + counted(holes.count, "hole") + " of " +
                          percent(holes.area / surface_area(*solid)) +
                          R"( of its surface had to be filled; close it, or use "as": "soup" to leave it open)"});
  }
  if (const std::size_t count = source.repairs.winding.cavities_turned; count > 0) {
    made.caveats.push_back(
        {"hidden_part", "the mesh has " + counted(count, "shell") +
                            " hidden inside another and wound like it, taken for a hollow; delete a shell that is "
                            "none, and flip the normals of one that is"});
  }
  return solid;
}

void make_decomposed(const RepairedMesh& source, const DecompositionLimits& limits, MeshShape& made) {
  const std::shared_ptr<const TriangleMesh> solid = solid_of(source, made);
  const Decomposition result = decompose(*solid, limits);
  made.shape = result.shape;
  for (Part& part : made.shape.parts) std::get<Hull>(part.primitive).whole = solid;
  made.detail =
      counted(result.shape.parts.size(), "hull") + " within " + percent(result.error) + " of its size, with " +
      percent(std::max(0.0, result.hull_volume / enclosed_mass_properties(*solid).volume - 1)) + " more volume";
  if (result.error <= limits.tolerance) return;
  made.caveats.push_back(
      {"coarse_decomposition", "with " + counted(result.shape.parts.size(), "hull") + " the decomposition is off by " +
                                   percent(result.error) + " of the mesh's size, over the tolerance of " +
                                   percent(limits.tolerance) + R"(; raise max_hulls, or use "as": "concave")"});
}

ConvexHull hull_of(const TriangleMesh& mesh) {
  try {
    return build_convex_hull(mesh.vertices);
  } catch (const InputError&) {
    throw InputError(R"(the mesh is flat; give it thickness, or use "as": "soup")");
  }
}

Part simple_part(const TriangleMesh& mesh, MeshForm form) {
  ConvexHull hull = hull_of(mesh);
  switch (form) {
    case MeshForm::kBox: return fit_box(hull);
    case MeshForm::kSphere: return fit_sphere(hull);
    case MeshForm::kCapsule: return fit_capsule(hull);
    case MeshForm::kCylinder: return fit_cylinder(hull);
    default: return {Hull{std::make_shared<ConvexHull>(std::move(hull))}};
  }
}

Shape as_shape(std::shared_ptr<const TriangleMesh> mesh, bool solid, const RepairedMesh& source) {
  Shape shape;
  shape.parts.emplace_back().primitive.emplace<Mesh>() = {std::move(mesh), solid, source.animation, {}, source.render};
  return shape;
}

}  // namespace

RepairedMesh repaired(SourceMesh source) {
  auto [mesh, animation, render, by_first_use] = std::move(source);
  check_range(mesh.vertices);
  for (const std::vector<Vec3>& pose : animation.vertices) check_range(pose);
  std::vector<std::uint32_t> followed(mesh.vertices.size());
  std::iota(followed.begin(), followed.end(), 0);
  if (by_first_use) followed = number_by_first_use(render.mesh->corners, mesh, animation);
  const Repairs repairs = repair(mesh, &animation, followed);
  if (mesh.triangles.empty()) throw InputError("the mesh has no face with an area");
  render.followed = std::make_shared<std::vector<std::uint32_t>>(std::move(followed));
  return {std::make_shared<TriangleMesh>(std::move(mesh)),
          animation.times.empty() ? nullptr : std::make_shared<MeshAnimation>(std::move(animation)), repairs,
          render.mesh ? std::make_shared<RenderSurface>(std::move(render)) : nullptr};
}

RepairedMesh stretched(const RepairedMesh& source, const Mat3& stretch) {
  if (stretch == kIdentity) return source;
  RepairedMesh result{std::make_shared<TriangleMesh>(transformed(*source.mesh, {stretch})), nullptr, source.repairs};
  if (const auto& render = source.render) {
    result.render = std::make_shared<RenderSurface>(
        RenderSurface{render->mesh, Affine{stretch} * render->placement, render->followed});
  }
  if (source.animation) {
    MeshAnimation animation = *source.animation;
    for (std::vector<Vec3>& pose : animation.vertices) {
      for (Vec3& vertex : pose) vertex = stretch * vertex;
    }
    result.animation = std::make_shared<MeshAnimation>(std::move(animation));
  }
  return result;
}

std::string describe(const Repairs& repairs) {
  std::string text;
  const auto add = [&](const char* verb, std::size_t count, std::string_view singular, std::string_view plural = {}) {
    if (count > 0) text.append(text.empty() ? "" : ", ").append(verb).append(counted(count, singular, plural));
  };
  add("welded ", repairs.welded, "vertex", "vertices");
  add("dropped ", repairs.degenerate, "degenerate triangle");
  add("dropped ", repairs.repeated, "repeated triangle");
  add("stitched ", repairs.stitched, "T-junction");
  add("flipped ", repairs.winding.flipped, "triangle");
  return text;
}

std::string describe(const MeshUse& use) {
  return use.source + ", for " + in_quotes(use.body) + ": " +
         (use.reason.empty() ? use.form : "taken as " + use.form + ", since " + use.reason) + " (" + use.detail + ")";
}

bool is_flat(const RepairedMesh& source) {
  try {
    build_convex_hull(source.mesh->vertices);
    return false;
  } catch (const InputError&) {
    return true;
  }
}

Shape as_it_is(const RepairedMesh& source) { return as_shape(source.mesh, source.repairs.winding.closed, source); }

FormChoice choose_form(const RepairedMesh& source, bool dynamic) {
  const Winding& winding = source.repairs.winding;
  if (!winding.closed) {
    if (!dynamic) return {MeshForm::kSoup, "it is open"};
    TriangleMesh filled = *source.mesh;
    const double hole_area = fill_holes(filled).area;
    if (hole_area > kSmallHoles * surface_area(filled) || !has_volume(filled)) return {MeshForm::kSoup, "it is open"};
    return {MeshForm::kConcave, "it is closed but for small holes"};
  }
  if (!has_volume(*source.mesh)) return {MeshForm::kSoup, "it encloses no volume"};
  if (!dynamic && winding.was_inside_out) return {MeshForm::kSoup, "it faces inward, as a room does"};
  if (source.animation) return {MeshForm::kConcave, "it is closed, and deforms"};
  if (winding.shells == 1 && is_convex(*source.mesh)) return {MeshForm::kHull, "it is convex"};
  return {MeshForm::kConcave, "it is closed and not convex"};
}

MeshShape make_mesh_shape(const RepairedMesh& source, MeshForm form, const DecompositionLimits& limits) {
  MeshShape made{.form = form, .detail = counted(source.mesh->triangles.size(), "triangle")};
  if (form == MeshForm::kSoup || form == MeshForm::kConcave) {
    const bool solid = form == MeshForm::kConcave;
    made.shape = as_shape(solid ? solid_of(source, made) : source.mesh, solid, source);
    if (source.animation) made.detail += ", deforming through " + counted(source.animation->times.size(), "sample");
    return made;
  }
  if (source.animation) throw InputError(R"(only "as": "concave" and "as": "soup" can deform)");
  made.display = as_it_is(source);
  if (form == MeshForm::kDecomposed) {
    make_decomposed(source, limits, made);
  } else {
    made.shape.parts.push_back(simple_part(*source.mesh, form));
    made.detail = "around " + made.detail;
  }
  return made;
}

}  // namespace kiln
