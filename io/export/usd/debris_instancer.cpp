#include "io/export/usd/debris_instancer.h"

#include <numeric>

#include "core/frame/debris.h"
#include "io/export/usd/usd_mesh.h"

namespace kiln {
namespace {

std::string prototype_name(std::size_t choice) { return "shape_" + std::to_string(choice); }

std::vector<std::size_t> all_up_to(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

void write_debris_shapes(UsdStage& stage, const ShotParticles& item, const std::string& path) {
  const std::vector<std::size_t> choices = all_up_to(item.debris_shapes.size());
  stage.set("rel prototypes", usd_array(choices, [&](std::size_t choice) {
              return "<" + path + "/prototypes/" + prototype_name(choice) + ">";
            }));
  stage.open_prim("def Scope", "prototypes");
  for (const std::size_t choice : choices) {
    const Shape& shape = stage.shot().shapes[item.debris_shapes[choice]];
    const RenderMesh mesh = shown_mesh(shape, ShownGeometry::kDisplay);
    const UsedSlots slots(mesh);
    stage.open_bound_prim("def Mesh", prototype_name(choice), item.name);
    write_still_mesh(stage, mesh, is_two_sided(shape) || slots.has_two_sided_look());
    write_uv_sets(stage, mesh);
    stage.write_bindings(slots, item.material, &mesh);
    stage.close();
  }
  stage.close();
}

}  // namespace

void write_debris_instances(UsdStage& stage, const ShotParticles& item, const ParticleRecorder::Recorded& recorded,
                            ArraySpool& spool, const std::string& path) {
  const auto ids = spool.places(recorded.ids), turns = spool.places(recorded.turns);
  const auto widths = spool.places(recorded.widths);
  const auto sample_at = [&](std::size_t sample) {
    if (sample == ids.size()) return ParticleSample{};
    return ParticleSample{.ids = spool.read<std::uint64_t>(ids[sample]),
                          .widths = spool.read<double>(widths[sample]),
                          .turns = spool.read<double>(turns[sample])};
  };
  const auto write_each = [&](const char* attribute, const auto& text_of) {
    stage.open_time_samples(attribute);
    ParticleSample next = sample_at(0);
    for (std::size_t sample = 0; sample < ids.size(); ++sample) {
      const ParticleSample now = std::exchange(next, sample_at(sample + 1));
      stage.time_sample(stage.time_code(sample),
                        usd_array(all_up_to(now.ids.size()), [&](std::size_t i) { return text_of(now, i, next); }));
    }
    stage.close();
  };
  using Sample = const ParticleSample&;
  const auto rotation = [&](Sample s, std::size_t i) { return debris_rotation(item, s.ids[i], s.turns[i]); };
  const auto orientation = [&](Sample now, std::size_t i, Sample) { return usd_quatf(rotation(now, i)); };

  // Renderers turn instances on by this, in degrees in a second of playback, so it leads to the next sample.
  const Timing& timing = stage.shot().timing;
  const double to_rate = timing.fps.per_second() * static_cast<double>(timing.samples_per_frame) * 180 / kPi;
  write_each("vector3f[] angularVelocities", [&](Sample now, std::size_t i, Sample next) {
    const std::size_t j = std::ranges::lower_bound(next.ids, now.ids[i]) - next.ids.begin();
    if (j == next.ids.size() || next.ids[j] != now.ids[i]) return usd_float3({});
    return usd_float3(to_rotation_vector(rotation(next, j) * conjugate(rotation(now, i))) * to_rate);
  });
  write_each("quath[] orientations", orientation);  // half floats, for readers that know no better
  write_each("quatf[] orientationsf", orientation);
  write_each("int[] protoIndices",
             [&](Sample now, std::size_t i, Sample) { return std::to_string(debris_choice(item, now.ids[i])); });
  write_each("float3[] scales", [](Sample now, std::size_t i, Sample) { return usd_float3(splat(now.widths[i])); });
  write_debris_shapes(stage, item, path);
}

}  // namespace kiln
