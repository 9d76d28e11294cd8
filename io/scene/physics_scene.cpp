#include "io/scene/physics_scene.h"

#include "core/build/meshes/rig.h"
#include "core/scene/physics_file.h"
#include "io/json/json_text.h"
#include "io/mesh/usd/read_usd.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

// A file in any other unit is converted to metres.
LengthUnit unit_of(const MeshFile& model) {
  for (std::size_t i = 0; i < words_of(LengthUnit{}).size(); ++i) {
    const auto unit = static_cast<LengthUnit>(i);
    if (std::abs(model.metres.value_or(1) / metres_in(unit) - 1) < 1e-6) return unit;
  }
  return LengthUnit::kMetre;
}

void add_settings(const MeshFile& model, bool takes_times, JsonLine& scene) {
  const LengthUnit unit = unit_of(model);
  const UpAxis up = model.to_y_up.value_or(kIdentity) == kIdentity ? UpAxis::kY : UpAxis::kZ;
  scene.text("units", word_for(unit)).text("up", word_for(up));
  if (!model.physics) return;
  const PhysicsFile& physics = *model.physics;
  if (physics.gravity) scene.vec3("gravity", *physics.gravity * conversion_for(model, unit, up).scale);
  JsonLine time;
  if (physics.fps) time.number("fps", *physics.fps);
  if (physics.start_frame) time.number("start_frame", *physics.start_frame);
  if (physics.duration && takes_times) time.number("duration", *physics.duration);
  scene.object("time", time);
}

// The likeliest floor.
const MeshFile::Node& widest_node(const MeshFile& model) {
  const Rig rig(model, {});
  const auto width = [&](std::uint32_t node) { return length(bounds_of(rig.mesh_of({&node, 1}, {}).vertices).size()); };
  std::pair<double, std::uint32_t> widest;
  for (const std::uint32_t node : mesh_nodes(model)) widest = std::max(widest, {width(node), node});
  return model.nodes[widest.second];
}

}  // namespace

bool is_physics_scene(const std::filesystem::path& file) {
  const std::string extension = lower_extension(file);
  return extension == ".gltf" || extension == ".glb" || is_usd_file(file);
}

std::string physics_scene_text(const std::filesystem::path& file, const MeshFile* model, bool takes_times) {
  JsonLine scene;
  scene.number("kiln", 1).list("bodies",
                               JsonList(JsonLine().text("import", file.filename().string()).boolean("physics", true)));
  if (model != nullptr) add_settings(*model, takes_times, scene);
  return scene.str();
}

std::string scene_needed_text(const std::filesystem::path& file, const MeshFile& model) {
  const JsonLine import = JsonLine().text("import", file.filename().string());
  JsonList bodies;
  if (mesh_nodes(model).size() > 1) {
    const JsonList rules(JsonLine().text("match", widest_node(model).name).text("type", "static"));
    bodies.add(JsonLine(import).list("rules", rules));
  } else {
    bodies.add(import);
    bodies.add(
        JsonLine().text("name", "ground").text("type", "static").object("shape", JsonLine().text("type", "plane")));
  }
  return file.string() +
         " has meshes but no physics, so it needs a scene that says what is static. Save this beside it as " +
         file.stem().string() + ".json, and give kiln that:\n  " +
         JsonLine().number("kiln", 1).list("bodies", bodies).str();
}

}  // namespace kiln
