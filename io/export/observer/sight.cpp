#include "io/export/observer/sight.h"

#include "core/base/error.h"
#include "core/text/text.h"

namespace kiln {

SightSetting::SightSetting(const LightPace& its_pace, const ViewSurvey& its_survey, ShownGeometry its_geometry,
                           std::vector<ViewMesh>& meshes)
    : shot(*its_pace.shot), pace(its_pace), survey(its_survey), geometry(its_geometry), meshes_(meshes) {}

std::size_t SightSetting::add(ViewMesh mesh) {
  Look& look = looks_.try_emplace(mesh.material, look_of(mesh.material, shot)).first->second;
  if (!look.colour_map) look.colour = {1, 1, 1, look.colour[3]};
  mesh.material = {.look = &look, .has_vertex_colours = true, .uv_sets = mesh.material.uv_sets};
  mesh.two_sided = mesh.two_sided || look.two_sided;
  const bool is_further_part = !meshes_.empty() && meshes_.back().object == mesh.object && !look.name.empty();
  mesh.name = names_.claim(is_further_part ? mesh.object + "_" + look.name : mesh.object);
  meshes_.push_back(std::move(mesh));
  return meshes_.size() - 1;
}

DividedMesh SightSetting::divided(const std::string& name, const RenderMesh& mesh, std::uint32_t material,
                                  const EdgeLimit& limit, bool can_tear) const {
  try {
    return {mesh, shot, material, limit, can_tear};
  } catch (const InputError& error) {
    throw InputError(in_quotes(name) + " " + error.what() + " to bend; raise --edge-angle");
  }
}

void add_seen_vertex(SeenMesh& mesh, const Eye& eye, const Emission& source, const Vec3& colour) {
  const double doppler = eye.doppler(source);
  mesh.vertices.push_back(eye.seen_position(source.position));
  mesh.dopplers.push_back(static_cast<float>(doppler));
  mesh.colours.push_back(to_floats(shifted_colour(colour, doppler)));
}

}  // namespace kiln
