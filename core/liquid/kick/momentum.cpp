#include "core/liquid/kick/momentum.h"

#include "core/base/disjoint_sets.h"

namespace kiln::liquid {
namespace {

// About a point of the pool.
struct Tally {
  Vec3 origin;
  double mass = 0;
  Vec3 first_moment;
  Mat3 second_moment;
  Twist gained;

  // The motion of the pool as a whole that has this momentum. Each particle turns as a cube.
  Twist as_motion() const {
    const Vec3 centre = first_moment / mass;
    const Mat3 spread = second_moment - outer(first_moment, centre);
    const Mat3 inertia = kIdentity * (spread.x.x + spread.y.y + spread.z.z + mass / 6) - spread;
    const Vec3 spin = inverse(inertia) * (gained.angular - cross(centre, gained.linear));
    return {gained.linear / mass - cross(spin, centre), spin};
  }
};

}  // namespace

std::vector<std::uint32_t> find_pools(const Multigrid::Level& cells) {
  DisjointSets sets;
  sets.reset(cells.size());
  for (std::uint32_t cell = 0; cell < cells.size(); ++cell) {
    std::uint32_t root = sets.root_of(cell);
    cells.links.for_each(cell, [&](std::uint32_t other, float /*weight*/) {
      if (other >= cell || sets.root_of(other) == root) return;
      sets.join(cell, other);
      root = sets.root_of(cell);
    });
  }
  std::vector<std::uint32_t> pools(cells.parents.size());
  for (std::uint32_t cell = 0; cell < cells.size(); ++cell)
    std::fill(&pools[cells.starts[cell]], pools.data() + cells.starts[cell + 1], sets.root_of(cell));
  return pools;
}

void restore_momentum(const Stencil& stencil, const Particles& particles, const std::vector<std::uint32_t>& pools,
                      double spacing, std::vector<Float4>& flow) {
  const Boundary& boundary = stencil.boundary;
  std::vector<std::vector<std::uint32_t>> anchored(boundary.contacts.size());
  parallel_chunks(stencil.size(), kChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (!anchored[chunk].empty() && anchored[chunk].back() == pools[i]) continue;
      if (particles[i].inflow != kNone || !std::ranges::all_of(boundary.contacts_of(i), &Contact::moves))
        anchored[chunk].push_back(pools[i]);
    }
  });
  constexpr std::uint32_t kAnchored = kNone - 1;
  std::vector<std::uint32_t> places(stencil.size(), kNone);  // by pool
  for (const std::vector<std::uint32_t>& list : anchored) {
    for (const std::uint32_t pool : list) places[pool] = kAnchored;
  }

  std::vector<Tally> tallies;
  for (std::size_t i = 0; i < stencil.size(); ++i) {
    std::uint32_t& place = places[pools[i]];
    if (place == kAnchored) continue;
    if (place == kNone) {
      place = tallies.size();
      tallies.push_back({particles[i].position});
    }
    Tally& tally = tallies[place];
    const Vec3 arm = (particles[i].position - tally.origin) / spacing;
    const double mass = stencil.masses[i];
    tally.mass += mass;
    tally.first_moment += arm * mass;
    tally.second_moment = tally.second_moment + outer(arm * mass, arm);
    tally.gained = tally.gained + impulse_at(arm, to_vec3(flow[i] - stencil.velocities[i]) * mass);
    for (const Contact& contact : boundary.contacts_of(i))
      tally.gained = tally.gained + impulse_at(arm - contact.normal * contact.distance, contact.impulse);
  }
  for (const Mover& mover : boundary.movers) {
    const std::uint32_t place = places[pools[mover.particle]];
    if (place == kAnchored || mover.unreacted == Twist{}) continue;
    const std::span<const Contact> contacts = boundary.contacts_of(mover.particle);
    const Contact& contact = *std::ranges::find(contacts, mover.solid, &Contact::solid);
    const Vec3 foot =
        (particles[mover.particle].position - tallies[place].origin) / spacing - contact.normal * contact.distance;
    const Vec3 centre = mover.point == kNone ? foot - contact.arm : foot;
    tallies[place].gained =
        tallies[place].gained + impulse_at(centre, mover.unreacted.linear) + Twist{{}, mover.unreacted.angular};
  }
  if (tallies.empty()) return;
  for (Tally& tally : tallies) tally.gained = tally.as_motion();
  parallel_for(stencil.size(), 4 * kChunk, [&](std::size_t i) {
    if (places[pools[i]] == kAnchored) return;
    const Tally& tally = tallies[places[pools[i]]];
    flow[i] -= to_float4(tally.gained.at((particles[i].position - tally.origin) / spacing));
  });
}

}  // namespace kiln::liquid
