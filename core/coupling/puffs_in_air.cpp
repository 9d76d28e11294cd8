#include "core/coupling/puffs_in_air.h"

#include <utility>

#include "core/particles/integrator.h"
#include "core/world/field_lists.h"

namespace kiln {
namespace {

// Of a puff's width: the radius of the blob that stands for it, which thins toward its rim.
constexpr double kPuffReach = 0.75;

// Null if it has gone.
const Particle* find_puff(const ParticleSystem& system, std::uint64_t id) {
  const std::vector<Particle>& puffs = system.state().particles;
  const auto found = std::ranges::lower_bound(puffs, id, {}, &Particle::id);
  return found != puffs.end() && found->id == id ? &*found : nullptr;
}

// Fields are plain floats, and may be large.
template <class Tile>
std::string_view bytes_of_tiles(const std::vector<Tile>& tiles) {
  return {reinterpret_cast<const char*>(tiles.data()), tiles.size() * sizeof(Tile)};
}

struct AirFields : CommonFields {
  using CommonFields::fields;
  KILN_SAVE_ALL(air::Puff, position, radius, velocity, contents, is_leaving)
  KILN_SAVE_ALL(PuffsInAir::Thrown, id, velocity, last_mark, way, next_mark)

  template <class T>
  requires std::is_same_v<const T, const air::AirState>
  static void fields(auto& archive, T& state) {
    auto& [cell_size, time, fastest, keys, velocity, face_velocity, contents, pressure, acceleration, winds, puffs,
           pushes] = state;
    archive(cell_size, time, fastest, keys, puffs, pushes);
  }
};

}  // namespace

PuffsInAir::PuffsInAir(const SceneDescription& scene, std::span<const ParticleSystem> systems)
    : scene_(scene), air_(scene.particles->air.value()) {
  for (std::size_t i = 0; i < systems.size(); ++i) {
    const ParticleSystemDescription& own = scene.particles->systems[i];
    const bool burns = std::ranges::count(scene.particles->air->fires, own.name) > 0;
    if (own.is_gas) sources_.push_back({&own, &systems[i], Turbulence(own.turbulence, own.seed), burns});
  }
  next_ids_.resize(sources_.size());
  thrown_.resize(sources_.size());
}

// A `share` of what it has at that time.
std::array<float, 4> PuffsInAir::contents_of(const Source& source, const Particle& puff, double time, double share) {
  constexpr double kLitShare = 0.5;  // fuel is lit, and gives the rest of its heat as it burns
  const std::optional<ParticleHeat>& warmth = source.description->heat;
  const double excess = warmth ? heat_at(puff, *warmth, time) : 0, heat = excess * (source.burns ? kLitShare : 1);
  const double lift = (warmth ? warmth->buoyancy * heat / kAirTemperature : 0) - source.description->gravity_scale;
  const double fuel = source.burns ? excess / std::max(warmth.value().temperature - kAirTemperature, 1.0) : 0;
  return {static_cast<float>(source.burns ? 0 : share), static_cast<float>(heat * share),
          static_cast<float>(lift * share), static_cast<float>(std::max(fuel, 0.0) * share)};
}

void PuffsInAir::take_births(std::size_t index) {
  const auto& [description, system, eddies, burns] = sources_[index];
  for (const auto& [id, velocity] : system->throws()) {
    const Particle* puff = id < next_ids_[index] ? nullptr : find_puff(*system, id);
    if (puff == nullptr) continue;
    const Vec3 eddy = description->turbulence.speed > 0 ? eddies.velocity(puff->position, puff->born) : Vec3{};
    air_.add({puff->position, kPuffReach * puff->width, velocity + eddy,
              contents_of(sources_[index], *puff, puff->born, 1)});
  }
  next_ids_[index] = system->state().progress.next_id;
}

// Air that cannot be compressed cannot burst outward, so a blast moves its smoke by way of the puffs.
void PuffsInAir::take_blows(std::size_t index, const SubsystemStep& step) {
  const ParticleSystemDescription& own = *sources_[index].description;
  const PointForces blows = step.forces.on(own.name).impulses();
  if (blows.empty()) return;
  for (const Particle& puff : sources_[index].system->state().particles) {
    const Vec3 velocity = blows.acceleration(puff.position, puff.velocity, own.mass.value_or(kImmovableMass),
                                             scene_.materials[own.material].density) *
                          step.dt;
    const double radius = kPuffReach * width_at(own, puff, step.start);
    if (length(velocity) <= own.drag * radius) continue;  // it would stop within its own place
    thrown_[index].push_back({puff.id, velocity, puff.position, 0, radius});
  }
}

// Each moves its smoke on by a radius at a time, and thins it as a jet does that widens by a quarter of its way.
void PuffsInAir::follow_thrown(std::size_t index, const SubsystemStep& step) {
  const Source& source = sources_[index];
  const double time = step.start + step.dt, drag = source.description->drag, kept = math::exp(-drag * step.dt);
  std::vector<Thrown> flying;
  for (Thrown thrown : thrown_[index]) {
    const Particle* puff = find_puff(*source.system, thrown.id);
    if (puff == nullptr) continue;
    thrown.way += length(thrown.velocity) * step.dt;
    thrown.velocity *= kept;
    const double width = width_at(*source.description, *puff, time), radius = kPuffReach * width;
    const double share = math::exp(-scene_.particles->air.value().fade_rate * (time - puff->born)) *
                         square(width / (width + thrown.way / 4));
    if (thrown.way >= thrown.next_mark) {
      air_.add({.position = std::exchange(thrown.last_mark, puff->position), .radius = radius, .is_leaving = true});
      air_.add({puff->position, radius, {}, contents_of(source, *puff, time, share)});
      thrown.next_mark = thrown.way + radius;
    }
    if (share > air::kTrace[air::kDensity] && length(thrown.velocity) > drag * (thrown.next_mark - thrown.way))
      flying.push_back(thrown);
  }
  thrown_[index] = std::move(flying);
}

// The air is one for all the systems. It takes the mean of their winds, and of the drift that steady forces give their
// puffs against their drag.
air::Surroundings PuffsInAir::surroundings(const SubsystemStep& step) const {
  air::Surroundings around{step.start + step.dt, step.dt, scene_.gravity, 9.81 / metres_in(scene_.unit),
                           air_density(scene_.unit)};
  std::vector<std::pair<const ParticleSystemDescription*, PointForces>> blown;
  for (const Source& source : sources_) {
    PointForces forces = step.forces.on(source.description->name).without_impulses();
    if (source.description->drag > 0 && (!forces.empty() || source.description->wind != Vec3{}))
      blown.emplace_back(source.description, std::move(forces));
  }
  if (!blown.empty()) {
    around.wind = [this, blown = std::move(blown)](const Vec3& point) {
      Vec3 sum;
      for (const auto& [own, forces] : blown) {
        const Vec3 pull =
            forces.acceleration(point, {}, own->mass.value_or(kImmovableMass), scene_.materials[own->material].density);
        sum += own->wind + forces.wind(point).value_or(Vec3{}) + pull / own->drag;
      }
      return sum / static_cast<double>(sources_.size());
    };
  }
  around.obstacles_in = [this, &step](const Aabb& box) {
    std::vector<Obstacle> found = step.obstacles_in(box);
    std::erase_if(found, [&](const Obstacle& obstacle) {
      const Party party = party_of(scene_, obstacle.body);
      return std::ranges::none_of(sources_,
                                  [&](const Source& source) { return groups_meet(party, *source.description); });
    });
    return found;
  };
  around.riders = [this] {
    std::vector<Vec3> places;
    for (const Source& source : sources_) {
      for (const Particle& puff : source.system->state().particles) places.push_back(puff.position);
    }
    return places;
  };
  return around;
}

void PuffsInAir::step(const SubsystemStep& step, SubsystemLog& log) {
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    take_births(source);
    take_blows(source, step);
    follow_thrown(source, step);
  }
  if (!air_.keep_up(surroundings(step))) log.not_finite = sources_.front().description->name;
  for (const auto& [body, acceleration] : air_.state().pushes) {
    if (const std::optional<Obstacle> pushed = step.obstacle(body); pushed && pushed->mass > 0)
      log.reactions.push_back({body, acceleration});
  }
}

std::string PuffsInAir::save(std::string start) const {
  const air::AirState& state = air_.state();
  start += ArchiveWriter<AirFields>::bytes_of(next_ids_, thrown_, state);
  for (const std::string_view bytes :
       {bytes_of_tiles(state.velocity), bytes_of_tiles(state.face_velocity), bytes_of_tiles(state.contents),
        bytes_of_tiles(state.pressure), bytes_of_tiles(state.acceleration), bytes_of_tiles(state.winds)})
    start += bytes;
  return start;
}

void PuffsInAir::restore(std::string_view bytes) {
  air::AirState state;
  ArchiveReader<AirFields> archive(bytes);
  archive(next_ids_, thrown_, state);
  bytes = archive.rest();
  const auto take = [&]<class Tile>(std::vector<Tile>& tiles, std::size_t count) {
    if (bytes.size() < count * sizeof(Tile)) throw UnfitSavedRun("its air ends too soon");
    tiles.resize(count);
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(tiles.data()), count * sizeof(Tile)));
  };
  take(state.velocity, state.keys.size() + 1);
  take(state.face_velocity, state.keys.size() + 1);
  take(state.contents, state.keys.size() + 1);
  take(state.pressure, state.keys.size() + 1);
  take(state.acceleration, state.keys.size() + 1);
  take(state.winds, state.keys.size());
  if (!bytes.empty() || next_ids_.size() != sources_.size() || thrown_.size() != sources_.size() ||
      !air_.restore(std::move(state)))
    throw UnfitSavedRun("its air is not the scene's");
}

}  // namespace kiln
