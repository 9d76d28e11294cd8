#include "io/export/shot_json.h"

#include "io/export/appearance.h"

namespace kiln {

void describe_shot(JsonObject& into, const Shot& shot) {
  const Timing& timing = shot.timing;
  const FrameRange range = written_frames(timing);
  JsonArray materials;
  for (std::uint32_t i = 0; i < shot.materials.size(); ++i) {
    materials.add(JsonObject().set("name", shot.materials[i].name).set("colour", material_colour(shot, i)));
  }
  into.set("units", symbol_of(shot.unit))
      .set("metres_per_unit", metres_in(shot.unit))
      .set("up", shot.up == UpAxis::kY ? "y" : "z")
      .set("fps", timing.fps.per_second())
      .set("start_frame", static_cast<double>(timing.start_frame))
      .set("first_frame", static_cast<double>(range.first))
      .set("last_frame", static_cast<double>(range.last))
      .set("samples_per_frame", static_cast<double>(timing.samples_per_frame))
      .set("pre_roll", timing.pre_roll)
      .set("time_scale", timing.time_scale)
      .set("materials", materials);
}

JsonObject describe_body(const ShotBody& body) {
  constexpr const char* kTypes[] = {"dynamic", "static", "kinematic"};
  return JsonObject()
      .set("name", body.name)
      .set("type", kTypes[static_cast<int>(body.type)])
      .set("material", body.material)
      .set("mass", body.mass)
      .set("centre_of_mass", body.centre_of_mass);
}

}  // namespace kiln
