#include "cli/mesh_info.h"

#include "cli/console.h"
#include "core/base/error.h"
#include "core/build/meshes/mesh_shape.h"
#include "core/build/meshes/rig.h"
#include "core/geometry/mass_properties.h"
#include "core/mesh/surface_index.h"
#include "core/scene/keywords.h"
#include "core/text/text.h"
#include "io/mesh/read_mesh_file.h"

namespace kiln::cli {
namespace {

std::string convention_rows(const MeshFile& file) {
  const std::string unstated = "not stated, so the scene's";
  std::string up = unstated;
  if (file.to_y_up) {
    const Vec3 axis = transposed_times(*file.to_y_up, kUnitY);
    const int index = largest_axis(abs(axis));
    up = std::string(axis[index] < 0 ? "-" : "") + "xyz"[index] + "; below, y is up";
  }
  return row("unit", file.metres ? rounded_text(*file.metres, 6) + " m; below, lengths are in m" : unstated) +
         row("up", up);
}

std::string hull_volume_text(const TriangleMesh& mesh) {
  try {
    return rounded_text(enclosed_mass_properties(triangulate(build_convex_hull(mesh.vertices))).volume, 7);
  } catch (const InputError&) {
    return "none: the mesh is flat";
  }
}

std::string surface_rows(const RepairedMesh& source, JsonLine& json) {
  const TriangleMesh& mesh = *source.mesh;
  const Winding& winding = source.repairs.winding;
  const Aabb bounds = bounds_of(mesh.vertices);
  std::int64_t crossings = 0;
  SurfaceIndex(mesh).for_each_crossing([&](std::uint32_t, std::uint32_t) { ++crossings; });
  json.number("triangles", mesh.triangles.size()).number("vertices", mesh.vertices.size());
  json.vec3("min", bounds.low).vec3("max", bounds.high).boolean("closed", winding.closed);
  json.number("area", surface_area(mesh));
  std::string text =
      row("triangles", std::to_string(mesh.triangles.size())) + row("vertices", std::to_string(mesh.vertices.size())) +
      row("size", extent_text(bounds.size())) +
      row("bounds", "from " + point_text(bounds.low) + " to " + point_text(bounds.high)) +
      row("surface", (winding.closed ? "closed" : "open along " + counted(source.repairs.open_edges, "edge")) + ", " +
                         counted(winding.shells, "shell") +
                         (winding.cavities > 0 ? ", " + counted(winding.cavities, "cavity", "cavities") : "") +
                         (crossings > 0 ? ", crosses itself at " + counted(crossings, "pair") + " of triangles" : "")) +
      row("area", rounded_text(surface_area(mesh), 7));
  if (winding.closed) {
    const MassProperties mass = mass_properties(as_it_is(source));
    json.number("volume", mass.volume).vec3("centre_of_mass", mass.centre);
    text += row("volume", rounded_text(mass.volume, 7)) + row("centre of mass", point_text(mass.centre));
  }
  const std::string repairs = describe(source.repairs);
  return text + row("hull volume", hull_volume_text(mesh)) + row("repairs", repairs.empty() ? "none" : repairs);
}

std::string choice_row(const RepairedMesh& source, bool dynamic) {
  const FormChoice choice = choose_form(source, dynamic);
  return row(dynamic ? "as, if dynamic" : "as, if not", word_for(choice.form) + ", since " + choice.reason);
}

std::string node_table(const MeshFile& file, const Rig& rig, JsonLine& json) {
  JsonList nodes;
  std::vector<std::vector<std::string>> rows{{"node", "triangles", "size", "pivot", "animation"}};
  for (const std::uint32_t node : mesh_nodes(file)) {
    const TriangleMesh mesh = rig.mesh_of({&node, 1}, std::nullopt);
    const std::vector<double> times = rig.key_times({&node, 1}, /*for_vertices=*/true);
    const MeshFile::Node& shown = file.nodes[node];
    nodes.add(JsonLine()
                  .text("name", shown.path.empty() ? shown.name : shown.path)
                  .number("triangles", mesh.triangles.size())
                  .vec3("size", bounds_of(mesh.vertices).size())
                  .vec3("pivot", rig.transform_of(node, std::nullopt).offset)
                  .boolean("animated", !times.empty()));
    rows.push_back({in_quotes(shown.path.empty() ? shown.name : shown.path), std::to_string(mesh.triangles.size()),
                    extent_text(bounds_of(mesh.vertices).size()),
                    point_text(rig.transform_of(node, std::nullopt).offset),
                    times.empty() ? "-"
                                  : (rig.can_deform(node) ? "deforms from " : "moves from ") +
                                        rounded_text(times.front()) + " to " + rounded_text(times.back()) + " s"});
  }
  json.list("nodes", nodes);
  return table_text(rows);
}

}  // namespace

FileDescription describe_mesh(const std::string& file) {
  const MeshFile contents = read_mesh_file(file);
  const Rig rig(contents, conversion_for(contents, LengthUnit::kMetre, UpAxis::kY));
  const std::vector<std::uint32_t> nodes = mesh_nodes(contents);
  RepairedMesh source;
  try {
    source = repaired(rig.source_of(nodes));
  } catch (const InputError& error) {
    throw InputError(file + ": " + error.what());
  }
  FileDescription about("mesh");
  auto& [text, json] = about;
  if (contents.metres) json.number("metres_per_unit", *contents.metres);
  text = file + ": a mesh of " + counted(std::ssize(nodes), "node") + "\n" + convention_rows(contents) +
         surface_rows(source, json) + choice_row(source, true) + choice_row(source, false);
  if (contents.points_and_lines > 0)
    text += row("left out", counted(contents.points_and_lines, "point or line", "points and lines"));
  JsonList notes, clips;
  for (const std::string& note : contents.notes) {
    text += row("note", note);
    notes.add(note);
  }
  for (const MeshFile::Clip& clip : contents.clips) {
    text += row("clip", in_quotes(clip.name));
    clips.add(clip.name);
  }
  if (contents.physics) text += row("physics", "it has its own, so kiln bake takes it as a scene");
  json.list("notes", notes).list("clips", clips).boolean("has_physics", contents.physics != nullptr);
  text += "\n" + node_table(contents, rig, json);
  return about;
}

}  // namespace kiln::cli
