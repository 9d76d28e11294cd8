#include "core/liquid/kick/stencil.h"

#include "core/base/cpu_clones.h"
#include "core/base/random.h"

namespace kiln::liquid {
namespace {

// A particle is exposed as far as it lacks density, as a sheet does by 0.3, or its cell has a gap, as a flat surface
// has of 1. Within the liquid their noise is below where these ramps begin. It is greater where that is compressed or
// stretched, and if it let the pressure out there, the liquid would collapse or tear.
float exposure_of(float density, float gap, bool is_stretched) {
  const float noise = 1.5F * std::max(density - 0.98F, 0.0F) + (is_stretched ? 0.2F : 0);
  return std::max(ramp(1 - density, 0.08F, 0.22F), ramp(gap - noise, 0.1F, 0.5F));
}

// The kernel's sum is exact on a lattice, and too high by this where the particles are in disorder. Their second moment
// tells the two apart: over the density, it is 1.02 and 0.98. All three were measured in tanks of calm liquid.
float excess_of_disorder(float moment) { return 0.02F * ramp(moment, 1.02F, 0.98F); }

// In a crack, of so many spacings, a particle first stops holding the walls apart, and then has no room for a surface.
float openness_of(double width) { return ramp(static_cast<float>(std::min(width, 2.0)), 1, 1.6F); }
float room_for_air_in(double width) { return ramp(static_cast<float>(std::min(width, 2.0)), 0.65F, 0.95F); }

// The weight of the link to the air that puts a flat surface half a spacing beyond a lattice. Both forms give that, and
// the second also serves a sheet or a drop, whose gaps cancel.
float air_weight_of(float density, float gap) { return std::max(2 * gap * gap, 13.6F * (1 - density)); }

// Particle shifting, after Lind and others 2012, "Incompressible smoothed particle hydrodynamics for free-surface
// flows". It keeps pace with the strain that disorders the particles, so a still liquid stays still. These are chosen.
constexpr float kShiftForStrain = 1.5F, kStrongestShift = 0.2F;
constexpr float kLongestShift = 0.1F;  // in spacings
constexpr float kJitter = 0.02F;       // which breaks a lattice's symmetry

Float4 jitter_of(std::uint64_t id) {
  const std::uint64_t bits = scramble(id);
  const auto part = [&](int k) { return static_cast<float>(bits >> (16 * k) & 0xFFFF) / 0x8000 - 1; };
  return Float4{part(0), part(1), part(2), 0} * kJitter;
}

// Liquid seeps under a sunken body as that lifts, so the crack has no free surface, though its particles are still to
// come.
bool is_deep(const Particle& particle, float mass, const Stencil::Setting& setting) {
  return particle.pressure > 2 * mass * length(setting.scene.gravity) * setting.units.spacing;
}

// A wall cannot pull, since the air would get in. The margin is a chosen tenth of the weight of one layer.
bool is_leaving(const Contact& contact, const Particle& particle, float mass, const Stencil::Setting& setting) {
  const KickUnits& units = setting.units;
  const Vec3 fall = setting.scene.gravity * units.acceleration();
  const double closing = dot(
      contact.normal, contact.velocity - (particle.velocity.vec3() + particle.pushed.vec3()) * units.speed() - fall);
  const double pressure = particle.pressure * units.pressure() / mass + closing * (contact.distance + 0.5) / 2;
  return setting.knows_pressure && pressure < -0.1 * length(fall);
}

}  // namespace

// Over the links of one particle.
struct Stencil::Sums {
  float density = 0;
  Float4 area{}, overlap{};
  Symmetric moment;  // of w x / 2 with x,
  Tensor strain;     // and with the difference of velocities
};

void Stencil::build(Particles& particles, const Setting& setting) {
  const LiquidScene& scene = *setting.scene.liquids;
  const std::size_t count = particles.size();
  sort_into_cells(particles, kSupport * scene.spacing, keys);
  links.resize(count);
  boundary.contacts.resize(chunk_count(count, kChunk));
  [count](auto&... lists) { (lists.resize(count), ...); }(places, masses, velocities, densities, exposures, gaps,
                                                          velocity_gradients, strain_rates, gradient_corrections,
                                                          divergence_corrections, shifts, boundary.ends);

  parallel_for(count, 4 * kChunk, [&](std::size_t i) {
    places[i] = place_of(particles[i].position * (1 / scene.spacing));
    masses[i] = static_cast<float>(scene.liquids[particles[i].liquid].density / scene.liquids[0].density);
    velocities[i] = particles[i].velocity.lanes() * static_cast<float>(setting.units.speed());
  });
  std::vector<Cuts> cuts(boundary.contacts.size());
  parallel_tasks(cuts.size(), [&](std::size_t chunk) {
    links.find(chunk, places, keys);
    find_walls(chunk, particles, setting, cuts[chunk]);
  });
  for (const Cuts& list : cuts) {
    for (const auto& [first, second] : list) links.cut(first, second);
  }
  cut_strangers(particles, scene);
  parallel_chunks(count, kChunk, [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
    measure(begin, end, setting.units, particles);
  });
}

// A link is shorter than twice the reach of walls, so one of its ends is within reach of any wall that it crosses.
void Stencil::find_walls(std::size_t chunk, const Particles& particles, const Setting& setting, Cuts& cuts) {
  const Solids& solids = setting.solids;
  const double spacing = setting.units.spacing;
  std::vector<Contact>& contacts = boundary.contacts[chunk];
  WallFinder finder(solids, spacing);
  const auto cut_hidden = [&](std::uint32_t i, const Wall& wall) {
    const Float4 normal = to_float4(wall.normal);
    const auto limit = static_cast<float>(1e-3 - wall.distance);
    for (const NeighbourBlock& block : links.of(i)) {
      const Vectors4 toward = offsets(i, block);
      const Float4 heights = toward.x * normal[0] + toward.y * normal[1] + toward.z * normal[2];
      if (!any_lane(heights < limit)) continue;
      for (int lane = 0; lane < 4; ++lane) {
        const auto other = static_cast<std::uint32_t>(block.others[lane]);
        if (heights[lane] < limit && other != i && finder.hides(particles[i].position, particles[other].position))
          cuts.emplace_back(i, other);
      }
    }
  };
  const auto add_wall = [&](std::uint32_t i, const Wall& wall, bool is_by_cloth) {
    const Piece& piece = finder.piece_of(wall);
    const Vec3 foot = particles[i].position - wall.normal * (wall.distance * spacing);
    Contact& contact = contacts.emplace_back(Contact{.particle = i, .solid = piece.solid, .piece = piece.index});
    contact.normal = wall.normal;
    contact.arm = (foot - solids[piece.solid].positions[0]) / spacing;
    contact.velocity = solids.velocity_at(piece, foot, wall.normal) * setting.units.speed();
    contact.distance = wall.distance;
    contact.share = wall.share;
    contact.room = room_for_air_in(wall.width);
    if (solids[piece.solid].is_dynamic() && wall.width < 2.5 && is_deep(particles[i], masses[i], setting))
      contact.room = 0;
    contact.margin = solids[piece.solid].is_deformable() ? 0.06F : 0.015F;
    contact.openness = is_by_cloth ? 1 : openness_of(wall.width);
    if (is_leaving(contact, particles[i], masses[i], setting)) return;
    contact.density = wall.density.value;
    contact.area = wall.density.area;
  };
  // Cloth has no weight to wring a layer out with, and the liquid on its other side would crush one that gave way.
  const auto is_cloth = [&](const Wall& wall) {
    const Piece& piece = finder.piece_of(wall);
    return piece.two_sided && solids[piece.solid].is_deformable();
  };
  contacts.clear();
  for_each_cell(keys, chunk * kChunk, std::min(size(), (chunk + 1) * kChunk), [&](std::size_t begin, std::size_t end) {
    Aabb box;
    for (std::size_t i = begin; i < end; ++i) box = merged(box, particles[i].position);
    const bool has_walls = finder.look_around(box);
    for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
      if (has_walls && particles[i].inflow == kNone) {
        const std::span<const Wall> walls = finder.walls_of(particles[i].position, particles[i].liquid);
        const bool is_by_cloth = std::ranges::any_of(walls, is_cloth);
        for (const Wall& wall : walls) {
          add_wall(i, wall, is_by_cloth);
          if (wall.distance < kSupport / 2 && finder.piece_of(wall).shape.kind != ConvexKind::kPlane)
            cut_hidden(i, wall);
        }
      }
      boundary.ends[i] = contacts.size();
    }
  });
}

// The links between liquids whose collision groups do not meet.
void Stencil::cut_strangers(const Particles& particles, const LiquidScene& scene) {
  const auto meets_all = [&](const LiquidDescription& a) {
    return std::ranges::all_of(scene.liquids, [&](const auto& b) { return &a == &b || groups_meet(a, b); });
  };
  if (std::ranges::all_of(scene.liquids, meets_all)) return;
  parallel_for(size(), kChunk, [&](std::size_t i) {
    for (NeighbourBlock& block : links.of(i)) {
      for (int lane = 0; lane < 4; ++lane) {
        const std::uint32_t a = particles[i].liquid, b = particles[block.others[lane]].liquid;
        if (a != b && !groups_meet(scene.liquids[a], scene.liquids[b]))
          block.others[lane] = static_cast<std::int32_t>(i);
      }
    }
  });
}

Stencil::Sums Stencil::weigh_links(std::size_t i) {
  Float4 density{};
  Vectors4 area, overlap;
  Vectors4 squares, products;  // xx, yy and zz; xy, xz and yz
  OuterSum strain;
  for (NeighbourBlock& block : links.of(i)) {
    const Vectors4 toward = offsets(i, block);
    const Float4 distance =
        block.others == static_cast<std::int32_t>(i) ? Float4{} + kSupport : lane_roots(toward.dot(toward) + 1e-8F);
    const auto [value, slope] = kernel(distance);
    const Float4 nearness = 1 / distance, half_weight = slope * nearness;
    const Vectors4 half_face = toward * half_weight;
    block.weights = 2 * half_weight;
    density += value;
    area = {area.x + half_face.x, area.y + half_face.y, area.z + half_face.z};
    overlap.add(toward, positive_part(1 - distance) * nearness);
    squares = {squares.x + half_face.x * toward.x, squares.y + half_face.y * toward.y,
               squares.z + half_face.z * toward.z};
    products = {products.x + half_face.x * toward.y, products.y + half_face.x * toward.z,
                products.z + half_face.y * toward.z};
    strain.add(gather(velocities.data(), block.others) - velocities[i], half_face);
  }
  const Float4 on = squares.sum(), off = products.sum();
  return {kOwnDensity + lane_sum(density),
          2 * area.sum(),
          overlap.sum(),
          {on[0], on[1], on[2], off[0], off[1], off[2]},
          strain.sum()};
}

// Within the liquid a gradient is corrected to be exact for any linear field, as by Randles and Libersky 1996,
// "Smoothed Particle Hydrodynamics: some recent improvements and applications". It then does not depend on the
// pressure's level, so deep liquid does not lock. At the free surface it is the usual one that conserves momentum.
void Stencil::close_cell(std::size_t i, const Sums& sums, const KickUnits& units, Particle& particle) {
  constexpr float kTikhonov = 0.003F;
  const std::span<Contact> contacts = boundary.contacts_of(i);
  float density = sums.density;
  Float4 gap = -sums.area, overlap = sums.overlap;
  particle.clearance = contacts.empty() ? kWallReach : contacts[0].distance;
  particle.wall = {};
  if (particle.clearance < 1) {
    const Vec3 normal = contacts[0].normal / kWallUnit;
    const auto rounded = [](double x) { return static_cast<std::int8_t>(std::floor(x + 0.5)); };
    particle.wall = {rounded(normal.x), rounded(normal.y), rounded(normal.z),
                     rounded(std::max(contacts[0].distance - contacts[0].margin, 0.0) / kWallUnit)};
  }
  for (const Contact& contact : contacts) {
    density += static_cast<float>(contact.density);
    gap += to_float4(contact.normal * contact.area);
    overlap -= to_float4(contact.normal * std::clamp(1 - 2 * contact.distance, 0.0, 2.0));
  }
  const Float4 crowding = gap;
  float room = 1;
  Tensor moment = sums.moment.full(), whole = isotropic(1);
  for (Contact& contact : contacts) {
    if (contact.area == 0) continue;
    // A gap that faces a wall is no free surface, but more of that wall.
    const Float4 normal = to_float4(contact.normal);
    const float more = std::max(-dot3(gap, normal), 0.0F) * ramp(static_cast<float>(contact.distance), 1, 0.7F);
    gap += normal * more;
    contact.area += more;
    contact.wet_area = contact.openness * contact.area;
    room = std::min(room, contact.room);
    const Tensor across = outer_product(normal, normal);
    moment = moment + across * static_cast<float>(contact.moment());
    whole = whole - (isotropic(1) - across) * static_cast<float>(std::min(contact.density, 0.25));
  }
  const float gap_size = length3(gap), exposure = exposure_of(density, gap_size, particle.pressure < 0) * room;
  densities[i] = density - excess_of_disorder((moment.trace() + 3 - whole.trace()) / (3 * density)) * (1 - exposure);
  exposures[i] = exposure;
  gaps[i] = gap + Float4{0, 0, 0, exposure * air_weight_of(density, gap_size)};

  const Symmetric& own = sums.moment;
  const Tensor inverse = own.determinant() > 0.2F ? own.inverse().full() : damped_inverse(own.full(), kTikhonov);
  velocity_gradients[i] = sums.strain * inverse;
  gradient_corrections[i] = to_symmetric(
      exposure == 0 && contacts.empty() ? inverse : damped_inverse(moment + (whole - moment) * exposure, kTikhonov));
  divergence_corrections[i] = to_symmetric(isotropic(1) + (isotropic(moment.trace() / 3) - moment) * inverse);
  const Tensor strain_rate = velocity_gradients[i].symmetric_part();
  strain_rates[i] = std::sqrt(2 * strain_rate.contracted(strain_rate));

  // The surface is not shifted outward, unless it is denser than a flat one.
  const float swelling = exposure * std::min(gap_size, 1.0F) * std::max(density + 0.17F * gap_size - 1.03F, 0.0F);
  const Float4 held = gap * (ramp(exposure, 0, 0.3F) - swelling / (gap_size + 1e-6F));
  const float strength =
      std::min(kShiftForStrain * strain_rates[i] * static_cast<float>(units.interval / units.span), kStrongestShift);
  const Float4 shift = (crowding - held - overlap + jitter_of(particle.id)) * (strength / std::max(density, 1.0F));
  shifts[i] = to_float3(shift * std::min(kLongestShift / (length3(shift) + 1e-20F), 1.0F));
}

KILN_HOT void Stencil::measure(std::size_t begin, std::size_t end, const KickUnits& units, Particles& particles) {
  for (std::size_t i = begin; i < end; ++i) close_cell(i, weigh_links(i), units, particles[i]);
}

}  // namespace kiln::liquid
