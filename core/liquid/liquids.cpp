#include "core/liquid/liquids.h"

#include "core/base/error.h"
#include "core/liquid/currents.h"

namespace kiln::liquid {
namespace {

constexpr double kWorstCompression = 0.02;  // chosen: more is worth a warning
constexpr double kKicksOfCompression = 20;
constexpr double kMostKicks = 10'000;  // in a step: a safety limit

// These are chosen. An interval grows by at most the first factor, so that forces on bodies stay smooth. It is cut
// short once it is too long by the second, and what is within so many spacings counts toward that.
constexpr double kGrowth = 1.25, kOverrun = 1.5, kLookAhead = 4;

// What is lagged in a kick converges in about so many.
constexpr int kRehearsals = 4, kRehearsalsOfSand = 12;

Vec3 velocity_now(const Particle& particle, const KickClock& clock) {
  return particle.velocity.vec3() + particle.acceleration.vec3() * (clock.elapsed - clock.interval / 2);
}

}  // namespace

Liquids::Liquids(const SceneDescription& scene, Particles particles, const std::vector<bool>& asleep)
    : scene_(scene), own_(*scene.liquids) {
  Particles sleepers;
  for (Particle& particle : particles) {
    particle.id = state_.next_id++;
    particle.drift = particle.velocity;
    if (asleep[particle.liquid]) sleepers.push_back(particle);
  }
  std::erase_if(particles, [&](const Particle& particle) { return asleep[particle.liquid]; });
  state_.particles = std::move(particles);
  if (!sleepers.empty()) state_.sleeping.add(std::move(sleepers), own_.spacing).is_cold = true;
  for (std::uint32_t liquid = 0; liquid < own_.liquids.size() && !own_.settles; ++liquid) {
    for (const LiquidInflow& inflow : own_.liquids[liquid].inflows) inflows_.emplace_back(inflow, own_.spacing, liquid);
  }
  extremes_ = extremes_of(state_.particles);
  if (scene.particles) state_.current = current_of(scene, state_.particles, state_.sleeping, nullptr, 0);
}

void Liquids::restore(LiquidState state) {
  state_ = std::move(state);
  extremes_ = extremes_of(state_.particles);
}

void Liquids::pour(double time) {
  std::size_t count = state_.particles.size();
  for (const SleepingPool& pool : state_.sleeping.pools) count += pool.particles.size();
  for (std::uint32_t i = 0; i < inflows_.size(); ++i) {
    if (!inflows_[i].runs_during(state_.poured_until, time)) continue;
    for (Particle particle : inflows_[i].pour(state_.poured_until, time)) {
      if (++count > kMostLiquidParticles) {
        throw RunError("the liquid \"" + own_.liquids[particle.liquid].name + "\" has passed the limit of " +
                       std::to_string(kMostLiquidParticles) +
                       " particles; widen its spacing, end its inflow sooner, or drain it with kill_bounds");
      }
      particle.id = state_.next_id++;
      particle.inflow = i;
      state_.particles.push_back(particle);
      extremes_.add(particle);
    }
  }
  state_.poured_until = time;
}

// Those that have left the kill bounds, and those that an inflow has carried to where a body covers it.
void Liquids::remove_the_lost(const Solids& solids, bool pours) {
  if (!pours && (!scene_.kill_bounds || contains(*scene_.kill_bounds, extremes_.bounds))) return;
  Particles& particles = state_.particles;
  const std::size_t lost =
      sum_over_chunks(particles.size(), [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
        WallFinder finder(solids, own_.spacing);
        std::size_t count = 0;
        for (Particle& particle : std::span(particles).subspan(begin, end - begin)) {
          bool stays = true;
          if (particle.inflow != kNone) {
            const double age = inflows_[particle.inflow].age_of(particle);
            if (age < 0) continue;
            // The next kick is for a fall since the middle of this interval, and would otherwise part the stream into
            // slabs.
            const double unfallen = state_.clock.elapsed - age - state_.clock.interval / 2;
            particle.velocity = to_float3(particle.velocity.vec3() - scene_.gravity * unfallen);
            particle.acceleration = to_float3(scene_.gravity);
            particle.inflow = kNone;
            particle.clearance = 0;
            stays = finder.has_room_at(particle.position, particle.liquid);
          }
          if (stays && (!scene_.kill_bounds || contains(*scene_.kill_bounds, particle.position))) continue;
          particle.liquid = kNone;
          ++count;
        }
        return count;
      });
  if (lost == 0) return;
  std::erase_if(particles, [](const Particle& particle) { return particle.liquid == kNone; });
}

void Liquids::warn(SubsystemLog& log, const char* kind, std::uint32_t liquid, const std::string& rest,
                   BodyId body) const {
  const std::string& name = own_.liquids[liquid].name;
  if (std::ranges::find(log.warnings, kind, &SubsystemWarning::kind) == log.warnings.end())
    log.warnings.push_back(
        {kind, name, "the liquid \"" + name + "\" " + rest, body < scene_.bodies.size() ? body : kNone});
}

// The liquids are solved together, so what goes wrong is put down to the first.
void Liquids::report(const KickOutcome& outcome, SubsystemLog& log) {
  if (!outcome.pressure_converged) {
    warn(log, "liquid_pressure", 0,
         "was compressed, since its pressure did not converge; look for a body or an inflow that leaves it no room");
  }
  // Neither an impact that is put right at once nor a few drops in a corner are worth a warning.
  state_.compression += (outcome.compression - state_.compression) / kKicksOfCompression;
  if (state_.compression > kWorstCompression + 1 / static_cast<double>(state_.particles.size())) {
    warn(log, "liquid_compressed", 0,
         "was compressed by over 2%; look for a body or an inflow that leaves it no room, or else raise the quality");
  }
  if (!outcome.viscosity_converged)
    warn(log, "liquid_viscosity", 0, "flowed too freely, since its viscosity did not converge; raise the quality");
}

// Of the interval. It also finds the solids that may matter in that.
double Liquids::find_limit(const SubsystemStep& step, Solids& solids) {
  const KickClock& clock = state_.clock;
  const Aabb bounds = merged(extremes_.bounds, state_.sleeping.bounds());
  if (bounds != Aabb{}) solids.cover(grown(bounds, (kSupport + kLookAhead) * own_.spacing));
  const double speed = state_.particles.empty() ? 0 : std::max(extremes_.top_speed, solids.top_speed());
  const double limit = std::min(stable_interval(scene_, speed, extremes_.top_push / std::max(clock.interval, step.dt)),
                                clock.coupled_limit);
  if (step.dt > kMostKicks * limit) {
    throw RunError("the liquid \"" + own_.liquids[extremes_.fastest].name +
                   "\" needs more than 10000 substeps in a step; look for a body that "
                   "crushes it or an extreme speed or force, or else raise the step rate");
  }
  return limit;
}

void Liquids::kick(const SubsystemStep& step, Solids& solids, double limit, SubsystemLog& log) {
  KickClock& clock = state_.clock;
  Particles& particles = state_.particles;
  const double interval = std::min(limit, clock.interval > 0 ? kGrowth * clock.interval : step.dt);
  Stencil::Setting setting{
      scene_, solids, {own_.spacing, own_.particle_mass(0), clock.elapsed + (interval - clock.interval) / 2, interval}};
  if (state_.sleeping.wake_touched(particles, own_.spacing)) clock.is_cold = true;
  const bool is_cold = clock.is_cold;
  clock = {.interval = interval, .is_cold = false};
  solids.expect_kick(interval);
  state_.wet.settle_drag(particles, own_);
  state_.sleeping.pass_loads(solids, state_.wet, step, interval);
  if (particles.empty()) {
    for (CurrentGrid& grid : state_.current.liquids) grid.churns.clear();
    return Boundary().hand_over(particles, solids, state_.wet, setting.units);
  }
  const bool has_sand = std::ranges::any_of(own_.liquids, &LiquidDescription::is_granular);
  for (int round = 0; is_cold && round < (has_sand ? kRehearsalsOfSand : kRehearsals); ++round) {
    setting.knows_pressure = round > 0;
    kicker_.rehearse(particles, setting, state_.wet);
  }
  report(kicker_.kick(particles, setting, solids, state_.wet), log);
  clock.coupled_limit = coupled_interval(kicker_.stencil(), particles, setting);
  if (scene_.particles)
    state_.current = current_of(scene_, particles, state_.sleeping, &kicker_.stencil(), setting.units.span);
  if (scene_.sleep_enabled) state_.sleeping.take_still_ones(particles, kicker_, setting, step);
}

void Liquids::step(const SubsystemStep& step, SubsystemLog& log) {
  KickClock& clock = state_.clock;
  Solids solids(scene_, step.obstacles_in, step.dt, std::move(state_.last_seen));
  state_.wet.begin_step(step);
  const bool pours = std::ranges::any_of(
      inflows_, [&](const Inflow& inflow) { return inflow.runs_during(step.start - step.dt, step.start + step.dt); });
  if (!state_.sleeping.pools.empty()) {
    find_limit(step, solids);
    const std::size_t awake = state_.particles.size();
    if (state_.sleeping.wake_disturbed(state_.particles, scene_, solids, step)) clock.is_cold = true;
    if (state_.particles.size() > awake) extremes_ = extremes_of(state_.particles);
  }
  if (!state_.particles.empty() && (!step.forces.empty() || own_.settles)) {
    push(state_.particles, scene_, step, extremes_.bounds);
    extremes_ = extremes_of(state_.particles);
  }
  const double instant = 1e-6 * step.dt;
  for (double left = step.dt; left > instant && std::isfinite(extremes_.top_speed);) {
    if (pours) pour(step.start + (step.dt - left));
    const double limit = find_limit(step, solids);
    const auto due = [&] {
      return kOverrun * limit < clock.interval ? std::max(limit, clock.interval / 2) : clock.interval;
    };
    if (clock.elapsed >= due() - instant) kick(step, solids, limit, log);
    const double length = std::min(left, std::max(due() - clock.elapsed, instant));
    const DriftOutcome outcome = drift(state_.particles, solids, state_.wet, own_, length);
    if (outcome.pinched != kNone) {
      warn(log, "liquid_pinched", outcome.pinched,
           "passed through \"" + party_of(scene_, outcome.pinched_by).name +
               "\", which pinched it against another body; leave a gap, or give that wall a thickness",
           outcome.pinched_by);
    }
    clock.elapsed += length;
    extremes_ = outcome.extremes;
    const std::size_t count = state_.particles.size();
    remove_the_lost(solids, pours);
    if (pours || outcome.has_impacts || state_.particles.size() < count) extremes_ = extremes_of(state_.particles);
    left -= length;
  }
  if (!std::isfinite(extremes_.top_speed)) log.not_finite = own_.liquids[extremes_.fastest].name;
  log.reactions = solids.reactions();
  state_.last_seen = solids.seen();
  state_.wet.end_step(step.dt);
}

std::vector<bool> Liquids::asleep() const {
  std::vector<bool> all(own_.liquids.size(), true);
  for (const Particle& particle : state_.particles) all[particle.liquid] = false;
  return all;
}

SubsystemSample Liquids::sample() const {
  std::vector<const Particle*> all;
  std::vector<std::array<std::int8_t, 4>> nearest;
  std::vector<std::size_t> counts(own_.liquids.size());
  KeyOrder order;
  const auto add = [&](const Particles& particles) {
    for (const Particle& particle : particles) {
      if (particle.inflow != kNone) continue;
      order.emplace_back(std::uint64_t{particle.liquid} << 48 | particle.id, all.size());
      all.push_back(&particle);
      nearest.push_back(particle.wall);
      ++counts[particle.liquid];
    }
  };
  add(state_.particles);
  for (const SleepingPool& pool : state_.sleeping.pools) add(pool.particles);
  sort_in_parallel(order);

  SubsystemSample sample;
  std::size_t first = 0;
  for (std::uint32_t liquid = 0; liquid < counts.size(); first += counts[liquid++]) {
    ParticleSample& own = sample.particles.emplace_back();
    [&](auto&... lists) { (lists.resize(counts[liquid]), ...); }(own.ids, own.positions, own.velocities, own.ages);
    own.widths.assign(counts[liquid], own_.spacing);
    const Vec3 energies =
        sum_over_chunks(counts[liquid], [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
          Vec3 sums;
          for (std::size_t i = begin; i < end; ++i) {
            const Particle& particle = *all[order[first + i].second];
            own.ids[i] = particle.id;
            own.positions[i] = particle.position;
            own.velocities[i] = velocity_now(particle, state_.clock);
            sums += {length_squared(own.velocities[i]) / 2, -dot(scene_.gravity, particle.position), 0};
          }
          return sums;
        });
    std::vector<NearWall>& walls = sample.walls.emplace_back();
    for (std::uint32_t i = 0; i < counts[liquid] && own_.liquids[liquid].has_surface; ++i) {
      const auto [x, y, z, distance] = nearest[order[first + i].second];
      const Vec3 normal{static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
      if (normal != Vec3{}) walls.push_back({i, normalized(normal), distance * kWallUnit * own_.spacing});
    }
    sample.kinetic_energy += own_.particle_mass(liquid) * energies.x;
    sample.potential_energy += own_.particle_mass(liquid) * energies.y;
  }
  return sample;
}

Particles Liquids::particles() const {
  Particles all = state_.particles;
  std::erase_if(all, [](const Particle& particle) { return particle.inflow != kNone; });
  for (Particle& particle : all) particle.velocity = to_float3(velocity_now(particle, state_.clock));
  for (const SleepingPool& pool : state_.sleeping.pools)
    all.insert(all.end(), pool.particles.begin(), pool.particles.end());
  return all;
}

bool Liquids::fits(const LiquidState& state) const {
  const auto all_fit = [&](const Particles& particles) {
    return std::ranges::all_of(particles, [&](const Particle& one) {
      return one.liquid < own_.liquids.size() && is_finite(one.position) &&
             (one.inflow == kNone || one.inflow < inflows_.size());
    });
  };
  return all_fit(state.particles) &&
         std::ranges::all_of(state.sleeping.pools, [&](const SleepingPool& pool) { return all_fit(pool.particles); });
}

}  // namespace kiln::liquid
