#include "core/liquid/kick/boundary.h"

namespace kiln::liquid {
namespace {

// The inverse of the matrix with these blocks, by the Schur complement.
Mobility inverse_of(const Mobility& mass) {
  const Mat3 linear = inverse(mass.linear), carried = linear * mass.coupling;
  const Mat3 angular = inverse(mass.angular - transposed(mass.coupling) * carried);
  return {linear + carried * angular * transposed(carried), carried * angular * -1, angular};
}

Vec3 foot_of(const Contact& contact, const Particles& particles, double spacing) {
  return particles[contact.particle].position - contact.normal * (contact.distance * spacing);
}

// A point that is losing its layer loses this share of its force too, which its own mass would turn into a huge speed.
double kept_by(const Mover& mover, const WetPoint& point, const KickUnits& units) {
  return 1 / (1 + std::max(point.clinging / units.mass - mover.layer, 0.0) / mover.mass);
}

}  // namespace

// Particles crowd round a convex body, and would cover more area than it has, so it would float too high. Each area is
// therefore divided by the cover around it, as a kernel on the surface measures that.
void Boundary::share_out_areas(const NeighbourLists& links, std::span<const float> masses) {
  constexpr double kSquaredReach = 2.56;  // so that the particles which it takes in are linked
  constexpr double kLeastCover = 0.9;     // where there is less, the surface is partly dry
  parallel_for(moving.size(), kChunk, [&](std::size_t c) {
    Contact& own = *moving[c];
    double cover = 0;
    const auto add = [&](std::uint32_t particle) {
      for (const Contact& other : contacts_of(particle)) {
        if (other.solid == own.solid && dot(other.normal, own.normal) > -0.3)
          cover += other.area * square(std::max(1 - length_squared(other.arm - own.arm) / kSquaredReach, 0.0));
      }
    };
    add(own.particle);
    links.for_each(own.particle, [&](std::uint32_t other, float weight) {
      if (weight > 0) add(other);
    });
    own.wet_area = own.openness * own.area / std::max(cover * 3 / (kPi * kSquaredReach), kLeastCover);
    own.layer = own.wet_area * std::max(own.distance, 0.0) * masses[own.particle];
  });
}

void Boundary::list_movers(const Particles& particles, std::span<const float> masses, const Solids& solids,
                           const KickUnits& units) {
  constexpr double kLeastLayer = 0.05;                            // of a particle; chosen
  std::vector<std::vector<std::uint32_t>> places(solids.size());  // by solid, and then by point
  const auto join = [&](Contact& contact, int k, std::uint32_t point) {
    std::vector<std::uint32_t>& own = places[contact.solid];
    own.resize(std::max<std::size_t>(solids[contact.solid].obstacle.point_masses.size(), 1), kNone);
    std::uint32_t& place = own[point == kNone ? 0 : point];
    if (place == kNone) {
      place = movers.size();
      movers.push_back({.solid = contact.solid, .point = point, .particle = contact.particle});
    }
    contact.movers[k] = place;
    movers[place].area += contact.wet_area * contact.shares[k];
    movers[place].layer += contact.layer * contact.shares[k];
    ++movers[place].contacts;
  };
  movers.clear();
  for (Contact* contact : moving) {
    if (solids[contact->solid].is_dynamic()) {
      contact->shares = {1, 0, 0};
      join(*contact, 0, kNone);
      continue;
    }
    const Piece piece = solids.piece_at(Moment::kStart, contact->solid, contact->piece);
    const Vec3 shares = max(corner_shares(piece.shape, foot_of(*contact, particles, units.spacing)), Vec3{});
    contact->shares = shares / (shares.x + shares.y + shares.z);
    // Silk can be 100,000 times lighter than a particle, and the solves' small errors would then fling it.
    contact->layer =
        std::max(contact->layer, kLeastLayer * contact->share * contact->openness * masses[contact->particle]);
    for (int k = 0; k < 3; ++k) join(*contact, k, solids.corners_of(piece)[k]);
  }
}

// The liquid that moves with a surface is about a quarter as deep as that is wide.
void Boundary::weigh_bodies(const Solids& solids, const KickUnits& units) {
  for (Mover& mover : movers) {
    if (mover.point != kNone) continue;
    const Solid& solid = solids[mover.solid];
    const double scale = solids.mass_scale_of(mover.solid) / units.mass;
    mover.mass = solid.obstacle.mass * scale;
    mover.inertia = solid.obstacle.inertia() * (scale / square(units.spacing));
    mover.laden = {.linear = kIdentity * mover.mass, .angular = mover.inertia};
    mover.bare = inverse_of(mover.laden);
    const Twist lapse = solids.lapse_of(mover.solid);
    mover.lapse = {lapse.linear * (units.speed() * mover.mass), mover.inertia * lapse.angular * units.span};
  }
  for (const Contact* contact : moving) {
    if (!contact->is_on_body()) continue;
    Mover& mover = movers[contact->movers[0]];
    const auto [linear, angular] = impulse_at(contact->arm, contact->normal);
    mover.laden = {mover.laden.linear + outer(linear * contact->layer, linear),
                   mover.laden.coupling + outer(linear * contact->layer, angular),
                   mover.laden.angular + outer(angular * contact->layer, angular)};
    mover.added_mass += 2 * contact->layer * mobility_at(*contact, contact->normal);
  }
  for (Mover& mover : movers) {
    if (mover.point != kNone) continue;
    mover.laden = inverse_of(mover.laden);
    mover.added_mass *= solids.mass_scale_of(mover.solid) * std::sqrt(mover.area) / 4;
  }
}

void Boundary::find_movers(const Particles& particles, const NeighbourLists& links, std::span<const float> masses,
                           const Solids& solids, WetPoints& wet, const KickUnits& units) {
  moving.clear();
  std::vector<bool> yields(solids.size());
  for (std::size_t s = 0; s < solids.size(); ++s) yields[s] = solids[s].is_dynamic() || solids[s].is_deformable();
  for (std::size_t chunk = 0; chunk < contacts.size() && std::ranges::count(yields, true) > 0; ++chunk) {
    for (Contact& contact : contacts[chunk]) {
      if (yields[contact.solid]) moving.push_back(&contact);
    }
  }
  share_out_areas(links, masses);
  list_movers(particles, masses, solids, units);
  weigh_bodies(solids, units);
  // A point keeps its velocity for a whole step, so the kicks in that share its momentum.
  const double share = std::min(units.interval / solids.step_length(), 1.0);
  for (Mover& mover : movers) {
    if (mover.point == kNone) continue;
    const Obstacle& surface = solids[mover.solid].obstacle;
    mover.mass = surface.point_masses[mover.point] * share / units.mass + mover.layer;
    mover.bare = mover.laden = {.linear = kIdentity * (1 / mover.mass)};
    const WetPoint& point = wet.at(surface, mover.point);
    const double kept = kept_by(mover, point, units);
    mover.lapse.linear = point.felt * -(kept * units.interval * units.impulse());
  }
}

void Boundary::hand_over(const Particles& particles, Solids& solids, WetPoints& wet, const KickUnits& units) const {
  const std::vector<Twist> impulses = impulses_on_movers([](const Contact& contact) { return contact.impulse; });
  std::vector<std::pair<Twist, double>> of_bodies(solids.size());
  for (std::size_t m = 0; m < movers.size(); ++m) {
    const Mover& mover = movers[m];
    const Twist impulse = (impulses[m] + mover.unreacted) * (1 / units.impulse());
    if (mover.point == kNone) {
      of_bodies[mover.solid] = {{impulse.linear, impulse.angular * units.spacing}, mover.added_mass};
      continue;
    }
    const Obstacle& surface = solids[mover.solid].obstacle;
    WetPoint& point = wet.at(surface, mover.point);
    point.owed += impulse.linear;
    point.layer = mover.layer * units.mass;
    point.load.velocity = surface.collider->surface.vertex_velocities[mover.point] +
                          mover.change.linear * (kept_by(mover, point, units) / units.speed());
  }
  for (std::size_t s = 0; s < solids.size(); ++s) {
    if (solids[s].is_dynamic()) solids.take_kick(s, of_bodies[s].first, of_bodies[s].second);
  }
  // Force is still on its way when a layer leaves, and would shoot a bare point off. So the drag fades by halves.
  const double left = 1 - std::min(units.interval / solids.step_length(), 1.0) / 2;
  for (auto& [body, surface] : wet.surfaces) {
    for (WetPoint& point : surface.points) {
      point.push = point.owed / units.interval;
      point.clinging = std::max(point.layer, point.clinging * left);
      point.load.drag = point.clinging / std::max(units.interval, solids.step_length());
    }
  }
  for (const Contact* contact : moving) {
    for (int k = 0; k < 3 && !contact->is_on_body(); ++k) {
      if (const double mass = contact->layer * contact->shares[k] * units.mass; mass > 0) {
        wet.layers.push_back({particles[contact->particle].id, solids[contact->solid].obstacle.body,
                              movers[contact->movers[k]].point, mass});
      }
    }
  }
}

std::vector<Twist> Boundary::changes() const {
  std::vector<Twist> all(movers.size());
  std::ranges::transform(movers, all.begin(), &Mover::change);
  return all;
}

double Boundary::mobility_at(const Contact& contact, const Vec3& direction) const {
  const Twist impulse = impulse_at(contact.arm, direction);
  double sum = 0;
  for (int k = 0; k < 3 && contact.movers[k] != kNone; ++k)
    sum += square(contact.shares[k]) * dot(impulse, movers[contact.movers[k]].bare(impulse));
  return sum;
}

}  // namespace kiln::liquid
