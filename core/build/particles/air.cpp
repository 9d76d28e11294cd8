#include "core/build/particles/air.h"

#include "core/geometry/tessellate.h"
#include "core/math/elementary.h"

namespace kiln {
namespace {

// By quality: the cells that the air is given, and how many of them lie across a new puff. A shot that outgrows them
// this many times has its cells doubled.
constexpr double kUsualCells[] = {2.5e5, 8e5, 2.5e6}, kCellsAcrossPuff[] = {5, 7, 10};
constexpr double kMostGrowth = 6;
// The cells are sized for at most so many seconds of a plume, whatever the shot's length, so that a longer bake begins
// with the same frames.
constexpr double kLongestPlume = 4;

double mean_of(const ParticleRange& range) { return (range.low + range.high) / 2; }

// A rough guess, for smoke that lasts so many seconds.
double volume_taken(const ParticleSystemDescription& system, double life, const SceneDescription& scene) {
  constexpr double kEventsAtOnce = 10;
  const EmitterDescription& emitter = system.emitter;
  const double width = mean_of(system.width) + system.growth * std::min(life, mean_of(system.lifetime)) / 2;
  Vec3 size = emitter.spread * 4 + splat(width);
  if (emitter.shape != kNone) size += bounds_of(tessellate(scene.shapes[emitter.shape]).mesh.vertices).size();
  const double lift =
      system.heat ? std::abs(system.heat->buoyancy * (system.heat->temperature / kAirTemperature - 1)) : 0;
  const double across = math::cbrt(size.x * size.y * size.z);
  const double speed =
      std::sqrt(std::min(lift, 2.0) * length(scene.gravity) * across) + length(emitter.velocity + system.wind);
  // A plume widens by a quarter of its way.
  const double way = speed * life, mean_width = across + way / 8;
  return (size.x * size.y * size.z + way * square(mean_width)) * (is_event(emitter.source) ? kEventsAtOnce : 1);
}

// In steps of a fourth of an octave, so that a small edit of a source leaves it as it was.
double usual_cell_size(double least_width, double volume, const BuildContext& context) {
  const auto quality = static_cast<std::size_t>(context.scene.solver.quality);
  const double metres =
      std::max(least_width / kCellsAcrossPuff[quality], math::cbrt(volume / kUsualCells[quality])) * context.metres();
  return math::pow(2, std::round(4 * math::log(metres) / math::log(2)) / 4) / context.metres();
}

}  // namespace

std::optional<AirDescription> air_for(const spec::Field<spec::Air>& given,
                                      std::span<const ParticleSystemDescription> systems,
                                      std::vector<std::string> fires, BuildContext& context) {
  AirDescription air{
      .pushes_bodies = *given->pushes_bodies, .fade_rate = kInfinity, .cooling = kInfinity, .fires = std::move(fires)};
  double least_width = kInfinity, volume = 0, volume_in_shot = 0;
  const Timing& timing = context.scene.timing;
  for (const ParticleSystemDescription& system : systems) {
    if (!system.is_gas) continue;
    least_width = std::min(least_width, mean_of(system.width));
    const double life = mean_of(system.lifetime),
                 heat = system.heat ? std::abs(system.heat->temperature - kAirTemperature) : 0;
    const bool burns = std::ranges::count(air.fires, system.name) > 0;
    // Smoke is down to a seventh at the end of its puffs' life. That of a flame outlasts it.
    const double lasts = burns ? 3 * life : life, plume = std::min(lasts, kLongestPlume);
    air.fade_rate = std::min(air.fade_rate, 2 / lasts);
    volume += volume_taken(system, plume, context.scene);
    const double left = timing.pre_roll + timing.duration * timing.time_scale - system.emitter.start;
    if (left >= 0) volume_in_shot += volume_taken(system, std::min(plume, left), context.scene);
    if (heat > 0) air.cooling = std::min(air.cooling, 1 / (heat * system.heat->cooling_time));
    if (!burns || (air.burn_rate > 0 && air.flame.temperature >= system.heat->temperature)) continue;
    air.burn_rate = 3 / std::min(life, kTimeRange.high);
    air.flame = system.heat.value();
  }
  if (volume == 0) {
    if (given.given()) context.warn(given.origin(), "this does nothing, since the scene has no smoke, fire or dust");
    return std::nullopt;
  }
  if (air.cooling == kInfinity) air.cooling = 0;
  air.usual_cells = kUsualCells[static_cast<std::size_t>(context.scene.solver.quality)];
  if (!given->cell_size.given()) {
    air.cell_size = usual_cell_size(least_width, volume, context);
    air.coarsens_at = kMostGrowth * air.usual_cells;
    return air;
  }
  air.cell_size = *given->cell_size;
  if (const double least = math::cbrt(volume_in_shot / kMostAirCells); air.cell_size < least) {
    given->cell_size.fail("the smoke would take about " +
                          rounded_text(volume_in_shot / (square(air.cell_size) * air.cell_size), 2) +
                          " cells, and the limit is " + number_text(kMostAirCells) + "; use " +
                          rounded_text(1.6 * least, 2) + " or more");
  }
  return air;
}

}  // namespace kiln
