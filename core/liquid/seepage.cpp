#include "core/liquid/seepage.h"

namespace kiln::liquid {
namespace {

// Of the seam between two walls, in spacings, from the falls of a particle beside both.
double seam_length(const Contact& a, const Contact& b) {
  constexpr double kFallInCorner = 0.87;
  return std::min(a.fall / kFallInCorner, 1.25) * std::min(b.fall / kFallInCorner, 1.25);
}

}  // namespace

// Particles that touch both bodies outline the dry patch. Each presses on the triangle between its own length of that
// outline and the body's centre.
void add_seepage(const Stencil& stencil, const std::vector<float>& pressures, std::vector<Twist>& velocities) {
  const auto push = [&](std::uint32_t solid, const Vec3& arm, const Vec3& impulse) {
    velocities[solid] = velocities[solid] + stencil.mobilities[solid](impulse_at(arm, impulse));
  };
  for (const Contact* body : stencil.yielding) {
    for (const Contact& bed : stencil.contacts_of(body->particle)) {
      if (bed.solid == body->solid) continue;
      const Vec3 reach = reject(body->arm, bed.normal);
      const double area = dot(reach, body->normal) * seam_length(*body, bed) / 2;
      const Vec3 impulse = bed.normal * (area * pressures[body->particle]);
      push(body->solid, body->arm - reach / 3, impulse);
      push(bed.solid, bed.arm - reach / 3, -impulse);
    }
  }
}

}  // namespace kiln::liquid
