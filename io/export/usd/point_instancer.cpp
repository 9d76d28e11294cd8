#include "io/export/usd/point_instancer.h"

#include <map>
#include <tuple>

#include "io/export/character_motion.h"

namespace kiln {
namespace {

std::string number(std::size_t value) { return std::to_string(value); }

}  // namespace

PointInstancer::PointInstancer(const AtomicFile& output, const Shot& shot, ShownGeometry geometry, bool skip_repeats)
    : output_(output), shot_(shot), skip_repeats_(skip_repeats), bodies_(moving_bodies(shot)) {
  std::erase_if(bodies_, [&](BodyId id) { return is_shown_as_skin(shot, id, geometry); });
  std::map<std::tuple<std::uint32_t, std::uint32_t, double, double, double>, std::size_t> known;
  for (const BodyId id : bodies_) {
    const ShotBody& body = shot.bodies[id];
    const auto [x, y, z] = animation_centre(body);
    const auto [entry, is_new] = known.try_emplace({shown_shape(body, geometry), body.material, x, y, z}, known.size());
    if (is_new) prototypes_.push_back(id);
    prototype_indices_.push_back(entry->second);
  }
}

std::vector<std::pair<const char*, std::string>> PointInstancer::values_in(const Frame& frame,
                                                                           const ShotExtent& extent) const {
  const auto centre_of = [&](BodyId id) {
    return to_parent(frame.bodies[id].pose, animation_centre(shot_.bodies[id]));
  };
  const auto each = [&](auto to_text) {
    return usd_array(bodies_, [&](BodyId id) { return to_text(frame.bodies[id]); });
  };
  Aabb bounds;
  std::vector<BodyId> absent;
  for (const BodyId id : bodies_) {
    bounds = merged(bounds, grown({centre_of(id), centre_of(id)}, extent.radius(id)));
    if (!frame.bodies[id].present) absent.push_back(id);
  }
  // Renderers move instances on by these velocities, so they are for a second of playback, and in degrees.
  const double scale = shot_.timing.time_scale, to_degrees = scale * 180 / kPi;
  using Sample = const BodySample&;
  const std::string orientations = each([](Sample s) { return usd_quatf(s.pose.rotation); });
  return {
      {"vector3f[] angularVelocities", each([&](Sample s) { return usd_float3(s.angular_velocity * to_degrees); })},
      {"float3[] extent", usd_array(std::array{bounds.low, bounds.high}, usd_float3)},
      {"int64[] invisibleIds", usd_array(absent, number)},
      {"quath[] orientations", orientations},  // half floats, for readers that know no better
      {"quatf[] orientationsf", orientations},
      {"point3f[] positions", usd_array(bodies_, [&](BodyId id) { return usd_float3(centre_of(id)); })},
      {"bool[] primvars:asleep", each([](Sample s) { return s.asleep ? "1" : "0"; })},
      {"vector3f[] velocities", each([&](Sample s) { return usd_float3(s.velocity * scale); })},
  };
}

void PointInstancer::add(const Frame& frame, const ShotExtent& extent) {
  auto values = values_in(frame, extent);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto& [attribute, text] = values[i];
    if (i == columns_.size()) columns_.emplace_back(output_, attribute);
    columns_[i].texts.append(text);
    columns_[i].sizes.push_back(text.size());
  }
  repeats_.push_back(skip_repeats_ && values == latest_);
  latest_ = std::move(values);
}

void PointInstancer::write(UsdStage& stage) {
  if (bodies_.empty()) return;
  const std::string for_each_instance = "interpolation = " + usd_string("vertex");
  stage.open_prim("def PointInstancer", "instances");
  stage.set("int64[] ids", usd_array(bodies_, number));
  stage.with_metadata(
      "string[] primvars:name = " + usd_array(bodies_, [&](BodyId id) { return usd_string(shot_.bodies[id].name); }),
      std::array{for_each_instance});
  stage.with_metadata("bool[] primvars:asleep", std::array{for_each_instance});
  stage.set("int[] protoIndices", usd_array(prototype_indices_, number));
  for (Column& column : columns_) write_samples(stage, column);
  write_prototypes(stage);
  stage.close();
}

// Readers use velocities only if they have the same time codes as the positions, so every column keeps the same ones.
void PointInstancer::write_samples(UsdStage& stage, Column& column) const {
  stage.open_time_samples(column.attribute);
  std::string text;
  std::uint64_t offset = 0;
  for (std::size_t sample = 0; sample < repeats_.size(); offset += column.sizes[sample++]) {
    if (repeats_[sample] && (sample + 1 == repeats_.size() || repeats_[sample + 1])) continue;
    text.resize(column.sizes[sample]);
    column.texts.read(offset, text.data(), text.size());
    stage.time_sample(stage.time_code(sample), text);
  }
  stage.close();
}

void PointInstancer::write_prototypes(UsdStage& stage) const {
  stage.set("rel prototypes", usd_array(prototypes_, [&](BodyId id) {
              return "</" + kUsdRoot + "/instances/prototypes/" + stage.body_name(id) + ">";
            }));
  stage.open_prim("def Scope", "prototypes");
  for (const BodyId id : prototypes_) {
    stage.open_prim("def Xform", stage.body_name(id));
    stage.set("double3 xformOp:translate", usd_double3(-animation_centre(shot_.bodies[id])));
    stage.set("uniform token[] xformOpOrder", R"(["xformOp:translate"])");
    stage.write_mesh_reference(shot_.bodies[id]);
    stage.close();
  }
  stage.close();
}

}  // namespace kiln
