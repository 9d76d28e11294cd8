#include "core/build/bodies/scatters.h"

#include "core/base/error.h"
#include "core/build/bodies/generators.h"
#include "core/build/shapes.h"
#include "core/geometry/shape_extent.h"
#include "core/scene/place_order.h"
#include "core/scene/spec/identity.h"
#include "core/scene/value_order.h"

namespace kiln {
namespace {

// The largest first, which leaves the most room. Equals go by their place, their shape and then their other keys.
auto rank_of(const Scattering& scattering, const SceneDescription& scene) {
  const spec::Body& given = *scattering.given;
  const spec::BodySettings& settings = given.settings;
  const Shape& shape = scene.shapes[scattering.shape];
  const std::string keys = spec::identity_of(given.scatter, settings.type, settings.material, settings.mass,
                                             settings.filter, settings.velocity, settings.appear_time.given(),
                                             seconds_of(settings.appear_time, scene.timing));
  return std::tuple(has_plane(shape) ? 0 : -reach_from(bounds_of(shape).centre(), shape),
                    place_key(scattering.pose.position + *given.scatter->region->min, scene.up), &shape,
                    scattering.pose, std::vector<std::uint8_t>(keys.begin(), keys.end()));
}

void scatter_in_turn(const std::vector<Scattering>& scatterings, const SceneDescription& scene, std::uint64_t seed) {
  Generators generators(scene.up, seed);
  for (const auto& [given, pose, shape, poses] : scatterings)
    *poses = generators.poses_of(*given, scene.shapes[shape], pose);
}

}  // namespace

void scatter_together(const std::vector<Scattering>& scatterings, const SceneDescription& scene, std::uint64_t seed) {
  std::vector<Scattering> ranked = scatterings;
  std::ranges::stable_sort(ranked, ValueOrder(), [&](const Scattering& one) { return rank_of(one, scene); });
  try {
    scatter_in_turn(ranked, scene, seed);
  } catch (const InputError&) {
    // Release 0.1.0 went by name, and a tight scene that found room in that order must still do so.
    scatter_in_turn(scatterings, scene, seed);
  }
}

}  // namespace kiln
