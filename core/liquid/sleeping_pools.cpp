#include "core/liquid/sleeping_pools.h"

namespace kiln::liquid {
namespace {

// These are chosen, as a trade between sleeping soon and stopping motion that could be seen. The first two are shares
// of the speed that gravity gives a particle, by its fall or its creep: for any one, and for the mean of a pool.
constexpr double kStillSpeed = 0.06, kStillMeanSpeed = 0.01;
constexpr double kStillSeconds = 0.5;  // or if it is longer, a third of the period of the pool's longest wave
constexpr double kWakingMove = 0.05;   // of a body, in spacings

double natural_speed_of(const LiquidDescription& liquid, double gravity, double spacing) {
  const double falling = std::sqrt(gravity * spacing);
  if (liquid.is_granular()) return falling / 4;
  return falling / (1 + falling * liquid.viscosity / (liquid.density * gravity * square(spacing) + 1e-300));
}

Aabb reach_of(const Aabb& bounds, double spacing) { return grown(bounds, kSupport * spacing); }

Twist move_since(const Pose& pose, const Obstacle& body) { return Obstacle{.from = pose, .to = body.to}.own_move(); }

double surface_move(const Twist& move, const Obstacle& body) {
  return length(move.linear) + length(move.angular) * body.collider->radius;
}

// `stirs` tells whether a dynamic body that moves does so enough.
template <class Stirs>
bool is_disturbed(const Aabb& bounds, const SceneDescription& scene, const Solids& solids, const SubsystemStep& step,
                  const Stirs& stirs) {
  const auto disturbs = [&](std::uint32_t s) {
    return solids[s].obstacle.moves && (!solids[s].is_dynamic() || stirs(solids[s].obstacle));
  };
  const auto is_forced = [&](const LiquidDescription& liquid) { return step.forces.on(liquid.name).disturb(bounds); };
  return std::ranges::any_of(solids.near(reach_of(bounds, scene.liquids->spacing)), disturbs) ||
         (!step.forces.empty() && std::ranges::any_of(scene.liquids->liquids, is_forced));
}

void note_neighbours(SleepingPool& pool, const Solids& solids, double spacing) {
  for (const std::uint32_t s : solids.near(reach_of(pool.bounds, spacing)))
    pool.neighbours.try_emplace(solids[s].obstacle.body, solids[s].obstacle.to);
}

// Of the awake particles of one pool.
struct Stillness {
  Aabb bounds;
  double seconds = kInfinity;        // the least
  double squares = 0, naturals = 0;  // sums of squared speeds
  std::size_t count = 0;
  std::uint32_t place = kNone;  // among those that fall asleep

  bool is_calm() const { return squares <= square(kStillMeanSpeed) * naturals; }
  bool has_waited(double gravity) const {
    return seconds >= kStillSeconds && gravity * square(seconds) >= 1.4 * length(bounds.size());
  }
};

// Calls visit(particle, its pool's entry) for each in turn.
template <class Visit>
void visit_by_pool(Particles& particles, const std::vector<std::uint32_t>& pools,
                   std::map<std::uint32_t, Stillness>& entries, const Visit& visit) {
  auto last = entries.end();
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (last == entries.end() || last->first != pools[i]) last = entries.try_emplace(pools[i]).first;
    visit(particles[i], last->second);
  }
}

std::vector<HeldLoad> loads_of(const std::vector<std::uint32_t>& pools, std::uint32_t pool, const Boundary& boundary,
                               const Stencil::Setting& setting) {
  const std::vector<Twist> impulses = boundary.impulses_on_movers(
      [&](const Contact& contact) { return pools[contact.particle] == pool ? contact.impulse : Vec3{}; });
  std::vector<HeldLoad> loads;
  for (std::size_t m = 0; m < impulses.size(); ++m) {
    const Mover& mover = boundary.movers[m];
    if (impulses[m] == Twist{}) continue;
    const Twist whole = impulses[m] + (pools[mover.particle] == pool ? mover.unreacted : Twist{});
    const Twist force = Twist{whole.linear, whole.angular * setting.units.spacing} *
                        (1 / (setting.units.impulse() * setting.units.span));
    const Solid& solid = setting.solids[mover.solid];
    loads.push_back({solid.obstacle.body, mover.point, solid.is_dynamic() ? solid.response_to(force) : force});
  }
  return loads;
}

}  // namespace

SleepingPool& SleepingPools::add(Particles particles, double spacing) {
  SleepingPool& pool = pools.emplace_back(SleepingPool{std::move(particles)});
  for (Particle& particle : pool.particles) {
    particle.velocity = particle.drift = particle.acceleration = {};
    particle.still_for = particle.clearance = 0;
    pool.bounds = merged(pool.bounds, particle.position);
    pool.cells.push_back(cell_key(particle.position / (kSupport * spacing)));
  }
  std::ranges::sort(pool.cells);
  pool.cells.erase(std::unique(pool.cells.begin(), pool.cells.end()), pool.cells.end());
  return pool;
}

void SleepingPools::take_still_ones(Particles& awake, const Kicker& kicker, const Stencil::Setting& setting,
                                    const SubsystemStep& step) {
  const LiquidScene& scene = *setting.scene.liquids;
  const double gravity = length(setting.scene.gravity);
  std::vector<double> naturals;
  for (const LiquidDescription& liquid : scene.liquids)
    naturals.push_back(natural_speed_of(liquid, gravity, scene.spacing));
  std::map<std::uint32_t, Stillness> stillnesses;
  visit_by_pool(awake, kicker.pools(), stillnesses, [&](const Particle& particle, Stillness& pool) {
    if (pool.squares == kInfinity) return;
    const double speed = length3(particle.drift.lanes()), natural = naturals[particle.liquid];
    pool.squares += particle.inflow == kNone && speed <= kStillSpeed * natural ? square(speed) : kInfinity;
    pool.naturals += square(natural);
    pool.seconds = std::min<double>(pool.seconds, particle.still_for);
    pool.bounds = merged(pool.bounds, particle.position);
    ++pool.count;
  });
  std::vector<std::pair<std::uint32_t, Particles>> taken;
  for (auto& [name, pool] : stillnesses) {
    const double fastest = kStillSpeed / 2 * std::sqrt(pool.naturals / static_cast<double>(pool.count));
    const auto stirs = [&](const Obstacle& body) { return surface_move(body.own_move(), body) > fastest * step.dt; };
    pool.seconds = pool.is_calm() ? pool.seconds + setting.units.span : 0;
    if (!pool.has_waited(gravity) || is_disturbed(pool.bounds, setting.scene, setting.solids, step, stirs)) continue;
    pool.place = taken.size();
    taken.emplace_back(name, Particles());
  }
  parallel_for(awake.size(), 4 * kChunk, [&](std::size_t i) {
    awake[i].still_for = static_cast<float>(stillnesses.at(kicker.pools()[i]).seconds);
  });
  if (taken.empty()) return;
  std::size_t kept = 0;
  visit_by_pool(awake, kicker.pools(), stillnesses, [&](const Particle& particle, const Stillness& pool) {
    (pool.place == kNone ? awake[kept++] : taken[pool.place].second.emplace_back()) = particle;
  });
  awake.resize(kept);
  for (auto& [name, particles] : taken) {
    SleepingPool& pool = add(std::move(particles), scene.spacing);
    pool.loads = loads_of(kicker.pools(), name, kicker.stencil().boundary, setting);
    note_neighbours(pool, setting.solids, scene.spacing);
  }
}

bool SleepingPools::wake_disturbed(Particles& awake, const SceneDescription& scene, const Solids& solids,
                                   const SubsystemStep& step) {
  const double spacing = scene.liquids->spacing;
  std::vector<bool> chosen(pools.size());
  for (std::size_t p = 0; p < pools.size(); ++p) {
    SleepingPool& pool = pools[p];
    if (pool.is_cold && step.index == 0) note_neighbours(pool, solids, spacing);
    const auto stirs = [&](const Obstacle& body) {
      const auto known = pool.neighbours.find(body.body);
      return pool.is_cold || known == pool.neighbours.end() ||
             surface_move(move_since(known->second, body), body) > kWakingMove * spacing;
    };
    chosen[p] = is_disturbed(pool.bounds, scene, solids, step, stirs) ||
                std::ranges::any_of(pool.neighbours, [&](const auto& one) { return !step.obstacle(one.first); });
  }
  return wake(awake, chosen);
}

// Particles that are still themselves wake nothing, or two pools side by side would take turns for ever.
bool SleepingPools::wake_touched(Particles& awake, double spacing) {
  if (pools.empty() || awake.empty()) return false;
  KeyOrder cells;
  for (std::uint32_t p = 0; p < pools.size(); ++p) {
    for (const CellKey cell : pools[p].cells) cells.emplace_back(cell, p);
  }
  sort_in_parallel(cells);
  const Aabb reach = reach_of(bounds(), spacing);
  std::vector<std::vector<std::uint32_t>> touched(chunk_count(awake.size(), kChunk));
  parallel_chunks(awake.size(), kChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    CellKey last = 0;
    for (const Particle& particle : std::span(awake).subspan(begin, end - begin)) {
      if (particle.still_for > 0 || !contains(reach, particle.position)) continue;
      const CellKey cell = cell_key(particle.position / (kSupport * spacing));
      if (std::exchange(last, cell) == cell) continue;
      for (unsigned row = 0; row < 9; ++row) {
        const CellKey first = row_beside(cell, row);
        for (auto found = std::ranges::lower_bound(cells, std::pair(first, 0U));
             found != cells.end() && found->first < first + 3; ++found)
          touched[chunk].push_back(found->second);
      }
    }
  });
  std::vector<bool> chosen(pools.size());
  for (const std::vector<std::uint32_t>& list : touched) {
    for (const std::uint32_t pool : list) chosen[pool] = true;
  }
  return wake(awake, chosen);
}

bool SleepingPools::wake(Particles& awake, const std::vector<bool>& chosen) {
  bool any_cold = false;
  for (std::size_t p = 0; p < pools.size(); ++p) {
    if (!chosen[p]) continue;
    awake.insert(awake.end(), pools[p].particles.begin(), pools[p].particles.end());
    pools[p].particles.clear();
    any_cold = any_cold || pools[p].is_cold;
  }
  std::erase_if(pools, [](const SleepingPool& pool) { return pool.particles.empty(); });
  return any_cold;
}

// A body that is still awake is held as by a damped spring, until it sleeps too.
void SleepingPools::pass_loads(Solids& solids, WetPoints& wet, const SubsystemStep& step, double interval) const {
  // Bodies answer once in a step, so the spring is no quicker than a few of those. It is about critically damped.
  const double time = 4 * std::max(interval, 2 * step.dt), damping = 2 * interval / time,
               spring = interval / square(time);
  std::map<BodyId, Twist> holds;
  for (const SleepingPool& pool : pools) {
    for (const auto& [body, point, load] : pool.loads) {
      const std::optional<Obstacle> obstacle = step.obstacle(body);
      if (!obstacle) continue;
      if (point != kNone) {
        wet.at(*obstacle, point).owed += load.linear * interval;
        continue;
      }
      solids.owe(body, load * interval);
      if (const auto known = pool.neighbours.find(body); known != pool.neighbours.end())
        holds[body] = obstacle->own_move() * (-damping / step.dt) - move_since(known->second, *obstacle) * spring;
    }
  }
  for (const auto& [body, change] : holds) solids.owe(body, change);
}

Aabb SleepingPools::bounds() const {
  Aabb all;
  for (const SleepingPool& pool : pools) all = merged(all, pool.bounds);
  return all;
}

}  // namespace kiln::liquid
