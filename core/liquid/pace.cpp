#include "core/liquid/pace.h"

namespace kiln::liquid {
namespace {

constexpr double kSwing =
    0.27;  // an interval at film quality, in units of the shortest wave's time; chosen for stability
constexpr double kGive = 0.05;                 // in spacings
constexpr double kLongestInterval = 1.0 / 30;  // s

// The CFL number: how far a particle or a wall may move, in spacings. Chosen as trades between accuracy and time.
double longest_move(Quality quality) { return quality == Quality::kDraft ? 1.25 : quality == Quality::kFilm ? 1 : 0.4; }

}  // namespace

// Gravity and surface tension each make the shortest waves swing, with a period that the interval must stay short of.
double stable_interval(const SceneDescription& scene, double top_speed, double forcing) {
  const double spacing = scene.liquids->spacing, move = longest_move(scene.solver.quality);
  double stiffness = (length(scene.gravity) + forcing) / (spacing * square(kSwing));
  for (const LiquidDescription& liquid : scene.liquids->liquids)
    stiffness = std::max(stiffness, liquid.surface_tension / (liquid.density * spacing * square(spacing * kSwing)));
  return 1 / std::max({top_speed / (move * spacing), std::sqrt(stiffness / move), 1 / kLongestInterval});
}

// What holds a wall acts on the liquid as a spring of the wall's mass over the squared interval. Under the liquid's
// pressure, that may give way by a small part of a spacing.
double coupled_interval(const Stencil& stencil, const Particles& particles, const Stencil::Setting& setting) {
  const double spacing = setting.units.spacing;
  double load = 0, layer = 0, sinking = 0;  // the last is an acceleration
  for (const Contact* contact : stencil.boundary.moving) {
    if (contact->is_on_body()) continue;
    load += contact->wet_area * std::abs(particles[contact->particle].pressure);
    layer += contact->layer;
  }
  if (layer > 0) sinking = load / (layer * spacing) / 2;
  for (const Mover& mover : stencil.boundary.movers) {
    if (mover.point == kNone && setting.solids[mover.solid].memory.mass_scale > 1)
      sinking = std::max(sinking, mover.added_mass * length(setting.scene.gravity));
  }
  return sinking > 0 ? std::max(std::sqrt(kGive * spacing / sinking), setting.solids.step_length()) : kInfinity;
}

}  // namespace kiln::liquid
