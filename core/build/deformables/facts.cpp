#include "core/build/deformables/facts.h"

#include "core/geometry/affine.h"
#include "core/geometry/mesh_animation.h"
#include "core/geometry/tessellate.h"
#include "core/mesh/tetrahedra/solid_mesh.h"
#include "core/mesh/topology.h"
#include "core/rigid/keyframes.h"
#include "core/text/text.h"

namespace kiln {

std::span<const DeformableDescription> deformables_of(const SceneDescription& scene) {
  return scene.deformables ? std::span(scene.deformables->items) : std::span<const DeformableDescription>();
}

std::string_view kind_word(const DeformableDescription& item) {
  constexpr std::string_view kWords[] = {"rope", "cloth", "soft_body", "shell"};
  return kWords[item.form.index()];
}

double mass_of(const DeformableDescription& item, const SceneDescription& scene) {
  if (const auto* rope = std::get_if<Rope>(&item.form)) {
    double whole = 0;
    for (std::uint32_t i = 1; i < item.points.size(); ++i) {
      if (!std::ranges::binary_search(rope->strand_starts, i)) whole += length(item.points[i] - item.points[i - 1]);
    }
    return whole * rope->mass_per_length;
  }
  if (const auto* solid = std::get_if<SoftSolid>(&item.form))
    return volume_of(SolidMesh{item.points, solid->tetrahedra}) * scene.materials[item.material].density;
  if (const auto* cloth = std::get_if<Cloth>(&item.form))
    return surface_area({item.points, cloth->triangles}) * cloth->mass_per_area;
  const auto& shell = std::get<Shell>(item.form);
  return surface_area({item.points, shell.triangles}) * shell.mass_per_area;
}

const std::vector<Vec3>& first_points(const DeformableDescription& item) {
  return item.start_points.empty() ? item.points : item.start_points;
}

std::size_t segment_count(const DeformableDescription& item) {
  const auto* rope = std::get_if<Rope>(&item.form);
  return rope != nullptr ? item.points.size() + 1 - rope->strand_starts.size() : 0;
}

std::string elements_text(const DeformableDescription& item) {
  if (const auto* solid = std::get_if<SoftSolid>(&item.form))
    return counted(std::ssize(solid->tetrahedra), "tetrahedron", "tetrahedra");
  return segment_count(item) > 0 ? counted(segment_count(item), "segment")
                                 : counted(std::ssize(surface_of(item)), "triangle");
}

TriangleMesh surface_at_start(const Primitive& primitive) {
  const auto* mesh = std::get_if<Mesh>(&primitive);
  if (mesh != nullptr && mesh->animation) return {vertices_at(*mesh->animation, 0), mesh->mesh->triangles};
  return tessellate({{{primitive}}}).mesh;
}

TriangleMesh surface_at_start(const BodyDescription& body, const SceneDescription& scene) {
  const Pose pose = keyed_motion(body, {}, 0, Side::kAfter).pose;
  TriangleMesh whole;
  for (const Part& part : scene.shapes[body.shape].parts)
    append(whole, transformed(surface_at_start(part.primitive), to_affine(pose * part.pose)));
  return whole;
}

}  // namespace kiln
