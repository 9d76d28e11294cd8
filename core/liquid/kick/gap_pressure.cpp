#include "core/liquid/kick/gap_pressure.h"

namespace kiln::liquid {
namespace {

// A piece of a solid's surface, by the impulse that a unit of pressure gives it.
struct Patch {
  std::uint32_t solid = 0, particle = 0;
  Twist area;
};

// Of the seam between two walls, in spacings, from the areas at a particle beside both.
double seam_length(const Contact& a, const Contact& b) {
  constexpr double kAreaInCorner = 0.87;  // what count_corner_once leaves of the area, at rest in a corner
  return std::min(a.wet_area / kAreaInCorner, 1.25) * std::min(b.wet_area / kAreaInCorner, 1.25);
}

// A single layer in a gap that is too narrow for two bears its pressure sideways, and too little of it on the walls.
// This is the area that one particle covers there, less what it already presses on.
double unpressed_area(const Contact& a, const Contact& b) {
  const double gap = a.distance + b.distance;
  return gap < 1 || dot(a.normal, b.normal) > -0.8 ? 0 : std::max(1 / gap - (a.wet_area + b.wet_area) / 2, 0.0);
}

// Particles that touch both bodies outline the dry patch. Each presses on the triangle between its own length of that
// outline and the body's centre.
std::vector<Patch> unreached_patches(const Boundary& boundary, std::span<const Contact* const> wet) {
  std::vector<Patch> patches;
  for (const Contact* body : wet) {
    for (const Contact& bed : boundary.contacts_of(body->particle)) {
      if (bed.solid == body->solid || !body->is_on_body()) continue;
      const Vec3 reach = reject(body->arm, bed.normal);
      const Vec3 dry = bed.normal * (dot(reach, body->normal) * seam_length(*body, bed) / 2);
      const Vec3 thin = normalized_or(bed.normal - body->normal, {}) * unpressed_area(*body, bed);
      // If the bed is dynamic, it has its own turn at the thin layer.
      patches.push_back(
          {body->solid, bed.particle, impulse_at(body->arm - reach / 3, dry) + impulse_at(body->arm, thin)});
      if (bed.is_on_body()) patches.push_back({bed.solid, bed.particle, impulse_at(bed.arm - reach / 3, -dry)});
    }
  }
  return patches;
}

// The wet surface of a body, with the linear pressure that fits it. Single particles in a gap are too noisy to go by.
struct WetSide {
  Twist net_area;
  double area = 0;
  // Sums over that area.
  Vec3 place, gradient;
  double pressure = 0;
  double unrest = 0;  // the size of the liquid's acceleration by pressure
  double mass = 0;    // of a particle
  Mat3 moment;        // of the outward area with its place
  // The same, over where it meets other walls.
  Vec3 seam_place;
  double seam_area = 0;
  double bedded_area = 0;  // where a particle lies in the corner between them
  double least_pressure = kInfinity;

  double pressure_at(const Vec3& arm) const { return (pressure + dot(gradient, arm - place / area)) / area; }
};

// By solid.
std::vector<WetSide> wet_sides(std::size_t solids, const Stencil& stencil, std::span<const Contact* const> contacts,
                               const PressureProblem& last) {
  std::vector<WetSide> sides(solids);
  for (const Contact* contact : contacts) {
    WetSide& side = sides[contact->solid];
    const std::uint32_t i = contact->particle;
    const double area = contact->wet_area;
    const Vec3 place = contact->arm + contact->normal * contact->distance;
    side.net_area = side.net_area + impulse_at(contact->arm, contact->normal * -area);
    side.area += area;
    side.moment = side.moment + outer(contact->normal * area, contact->arm);
    side.place += place * area;
    side.gradient += to_vec3(last.gradients[i]) * (stencil.masses[i] * area);
    side.unrest += length3(last.gradients[i]) * area;
    side.mass += stencil.masses[i] * area;
    side.pressure += last.pressures[i] * area;
    for (const Contact& bed : stencil.boundary.contacts_of(i)) {
      if (bed.solid == contact->solid) continue;
      side.seam_place += (place - bed.normal * bed.distance) * (area * bed.area);
      side.seam_area += area * bed.area;
      if (std::max(contact->distance, bed.distance) < 0.75 && dot(contact->normal, bed.normal) > -0.5)
        side.bedded_area += std::min(contact->area * bed.area, 1.0);
    }
  }
  for (const Contact* contact : contacts) {
    WetSide& side = sides[contact->solid];
    if (side.area > 0) side.least_pressure = std::min(side.least_pressure, side.pressure_at(contact->arm));
  }
  return sides;
}

// How far a body lies wholly within the liquid, from 0 to 1. One that reaches the surface does not, nor one that is wet
// on one side only, as a piston is.
double immersion_of(const WetSide& side, const Vec3& unreached_area) {
  if (!(side.area > 0 && side.least_pressure > 0)) return 0;
  const double depth = side.least_pressure * side.area / (length(side.gradient) + 1e-30);
  const double one_sidedness = length(side.net_area.linear + unreached_area) / side.area;
  return std::clamp(depth - 1, 0.0, 1.0) * std::clamp((0.5 - one_sidedness) / 0.15, 0.0, 1.0);
}

// The pressures are a kick old. That does for weight, but the blow of an impact would come again, and grow.
double calmness_of(const WetSide& side, double weight) {
  return side.area > 0 && weight > 0 ? ramp(static_cast<float>(side.unrest / (side.area * weight)), 8, 5) : 0;
}

// A soft body gives way to the noise in that pressure, and liquid would pry it off the bed. So one that is too heavy to
// rise goes without it there.
double freedom_of(const WetSide& side, const Solid& solid, const KickUnits& units) {
  if (!solid.is_deformable() || !(side.area > 0)) return 1;
  double mass = 0;
  for (const double point_mass : solid.obstacle.point_masses) mass += point_mass;
  const double displaced = solid.obstacle.volume / (units.spacing * square(units.spacing)) * side.mass / side.area;
  return mass / units.mass > displaced ? ramp(static_cast<float>(side.bedded_area), 2, 0.5F) : 1;
}

// The areas are rough, and the pressure of a deep liquid would make their error outweigh a body's buoyancy. But those
// of a closed surface cancel, so an immersed body lacks just the opposite of its wet ones. Their moment is its volume,
// unless its shape is a sheet that encloses more than that.
Twist lacking_impulse(const WetSide& side, double volume) {
  constexpr double kTrace = 0.05;  // of an area, so that with no seam the lack is at the middle
  const Vec3 lacking = (side.seam_place + side.place * (kTrace / side.area)) / (side.seam_area + kTrace);
  const Mat3 moment = side.moment + outer(side.net_area.linear, lacking);
  const double seen = (moment.x.x + moment.y.y + moment.z.z) / 3;
  const double trust = ramp(static_cast<float>(std::abs(seen - volume) / volume), 0.4F, 0.25F);
  return Twist{(moment * side.gradient - side.gradient * volume) * (trust / side.area), {}} -
         side.net_area * side.pressure_at(lacking);
}

}  // namespace

void add_gap_pressure(Stencil& stencil, const Stencil::Setting& setting, const PressureProblem& last) {
  Boundary& boundary = stencil.boundary;
  const Solids& solids = setting.solids;
  std::vector<const Contact*> wet;
  for (const Contact* contact : boundary.moving) {
    if (solids[contact->solid].obstacle.volume > 0 && last.is_granular[contact->particle] == 0) wet.push_back(contact);
  }
  if (wet.empty()) return;
  const std::vector<WetSide> sides = wet_sides(solids.size(), stencil, wet, last);
  std::vector<Twist> impulses(sides.size());
  std::vector<Vec3> areas(sides.size());
  for (const auto& [solid, particle, area] : unreached_patches(boundary, wet)) {
    impulses[solid] = impulses[solid] + area * std::max(last.pressures[particle], 0.0F);
    areas[solid] += area.linear;
  }
  const double weight = length(setting.scene.gravity) * setting.units.acceleration();
  const double cell = setting.units.spacing * square(setting.units.spacing);
  for (std::size_t s = 0; s < sides.size(); ++s) {
    if (const double share = immersion_of(sides[s], areas[s]); share > 0)
      impulses[s] = impulses[s] * (1 - share) + lacking_impulse(sides[s], solids[s].obstacle.volume / cell) * share;
    impulses[s] = impulses[s] * calmness_of(sides[s], weight) * freedom_of(sides[s], solids[s], setting.units);
  }
  for (Mover& mover : boundary.movers) {
    if (mover.point == kNone) {
      mover.unreacted = impulses[mover.solid];
    } else if (sides[mover.solid].area > 0) {
      mover.unreacted.linear = impulses[mover.solid].linear * (mover.area / sides[mover.solid].area);
    }
  }
}

}  // namespace kiln::liquid
