#include "core/air/air.h"

#include <map>

#include "core/air/regrid.h"
#include "core/base/error.h"
#include "core/base/parallel_fold.h"
#include "core/math/elementary.h"
#include "core/text/text.h"

namespace kiln::air {
namespace {

// In cells: how far the fastest air travels in a step. Each step blurs a little, so long ones keep vortices best.
constexpr double kTravel = 4.5;
// A body must not skip cells, or the air between would not know of it. That holds only for one that is wider than a
// cell.
constexpr double kBodyTravel = 1.5;
// Still air starts to move within a step of this share of sqrt(cell size / g): 1/50 s for cells of 4 cm.
constexpr double kLongestStep = 0.32;
constexpr int kMostSubsteps = 64;
// The share of the stored pressure that a step replaces. With all of it, an error would swing from step to step for
// ever.
constexpr float kRenewal = 0.8F;
// A velocity may pass those around it by this share of their range, or every step would shave the peak off a vortex.
constexpr float kOvershoot = 0.5F;

// For each unit of fuel that burns: the smoke that it leaves, and the air's growth in volume.
constexpr float kSoot = 0.12F, kExpansion = 1;

Aabb world_bounds(std::span<const TileKey> keys, double cell_size) {
  Aabb box;
  for (const TileKey& key : keys) box = merged(box, corner_of(key) * cell_size);
  return {box.low - splat(3 * cell_size), box.high + splat((kTileWidth + 3) * cell_size)};
}

void move_ahead(Obstacle& body, double steps) {
  if (body.from == body.to) return;
  const Twist move = body.own_move() * steps;
  for (Pose* pose : {&body.from, &body.to})
    *pose = {pose->position + move.linear, from_rotation_vector(move.angular) * pose->rotation};
}

template <class Visit>
void for_all_cells(const Tiles& tiles, const Visit& visit) {
  parallel_for(tiles.size(), 4 * kTilesInTask, [&](std::size_t tile) {
    for (int cell = 0; cell < kTileCells; ++cell) visit(tile, cell);
  });
}

Float4 lane_size(Float4 value) { return value < 0 ? -value : value; }

// Rounded to 12 significant bits, which is finer than the eye or the solver, and halves a cache.
float shortened(float value) { return std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x800U) & ~0xfffU); }

double greatest_size(const Scalars& field) {
  return parallel_max(field.size(), 4 * kTilesInTask, 0, [&](std::size_t tile) {
    float most = 0;
    for (const float value : field[tile]) most = std::max(most, std::abs(value));
    return double{most};
  });
}

}  // namespace

Air::Air(const AirDescription& description) : description_(description) { state_.cell_size = description.cell_size; }

bool Air::restore(AirState state) {
  const std::size_t count = state.keys.size();
  if (state.velocity.size() != count + 1 || state.contents.size() != count + 1 || state.pressure.size() != count + 1 ||
      state.face_velocity.size() != count + 1 || state.acceleration.size() != count + 1 ||
      state.winds.size() != count || !std::ranges::is_sorted(state.keys) || !(state.cell_size > 0))
    return false;
  state_ = std::move(state);
  tiles_ = Tiles(state_.keys);
  return true;
}

void Air::regrid(const Surroundings& surroundings) {
  const std::vector<Vec3> riders = surroundings.riders ? surroundings.riders() : std::vector<Vec3>();
  std::vector<TileKey> keys = needed_tiles(state_, riders, description_.usual_cells);
  const auto cells = [&] { return static_cast<double>(keys.size() * kTileCells); };
  // Scattered puffs take a tile or more each at any size, and then a coarser grid is no gain unless it must be.
  for (double before = kInfinity;
       cells() > description_.coarsens_at && (cells() < 0.9 * before || cells() > kMostAirCells);) {
    before = cells();
    coarsen(state_);
    tiles_ = Tiles(state_.keys);
    keys = needed_tiles(state_, riders, description_.usual_cells);
  }
  if (cells() > kMostAirCells) {
    throw InputError("air.cell_size: the smoke takes over " + number_text(kMostAirCells) + " cells of " +
                     rounded_text(state_.cell_size) + " at " + rounded_text(surroundings.time) + " s; use " +
                     rounded_text(1.5 * state_.cell_size * math::cbrt(cells() / kMostAirCells), 2) +
                     " or more, or leave it out");
  }
  move_to_tiles(state_, std::move(keys), spare_, sources_);
  if (tiles_.keys() != state_.keys) tiles_ = Tiles(state_.keys);
  state_.winds.assign(tiles_.size(), {});
  if (!surroundings.wind) return;
  parallel_for(tiles_.size(), 4 * kTilesInTask, [&](std::size_t tile) {
    for (int k = 0; k < 8; ++k) {
      const Vec3 corner =
          corner_of(state_.keys[tile]) + Vec3{1.0 * (k & 1), 1.0 * (k >> 1 & 1), 1.0 * (k >> 2)} * kTileWidth;
      state_.winds[tile].corners[k] = to_float4(surroundings.wind(corner * state_.cell_size));
    }
  });
}

// Half of the last pressure's push comes first, so that the air is carried along its curved paths. Pushing only
// afterwards would take energy from every vortex in every step.
void Air::carry(double dt) {
  for_all_cells(tiles_, [&, half_step = static_cast<float>(dt / 2)](std::size_t tile, int cell) {
    state_.velocity[tile][cell] += state_.acceleration[tile][cell] * half_step;
  });
  const Flow flow{tiles_, state_.velocity, state_.winds, static_cast<float>(dt / state_.cell_size), origins_};
  find_origins(flow);
  advect(flow, state_.contents, 0, carried_, spare_);
  std::swap(state_.contents, carried_);
  advect(flow, state_.velocity, kOvershoot, carried_, spare_);
  smooth_roughness(tiles_, carried_, flow.time, state_.velocity);
}

// Fuel burns, heat lifts and cools, and smoke fades. It leaves the air's expansion in sources_.
void Air::react(const Vec3& gravity, double dt) {
  const auto burning = static_cast<float>(1 - math::exp(-description_.burn_rate * dt));
  const auto kept = static_cast<float>(math::exp(-description_.fade_rate * dt));
  const auto cooling = static_cast<float>(description_.cooling * dt);
  const auto flame = static_cast<float>(description_.flame.temperature - kAirTemperature);
  const auto flame_lift = static_cast<float>(description_.flame.buoyancy * flame / kAirTemperature);
  const auto expansion = static_cast<float>(kExpansion * state_.cell_size / dt);
  const Float4 fall = to_float4(gravity * dt);
  sources_.resize(tiles_.size() + 1);
  parallel_for(tiles_.size(), kTilesInTask, [&](std::size_t tile) {
    for (int cell = 0; cell < kTileCells; ++cell) {
      Float4& held = state_.contents[tile][cell];
      sources_[tile][cell] = 0;
      if (!any_lane(lane_size(held) >= kTrace)) {
        held = Float4{};
        continue;
      }
      const float burnt = held[kFuel] * burning, cooled = 1 / (1 + cooling * std::abs(held[kHeat]));
      held = held * Float4{kept, cooled * kept, cooled * kept, 1} + Float4{kSoot, flame, flame_lift, -1} * burnt;
      // Warm air is lighter, but must push as much cold air aside, so it never rises faster than that would fall.
      state_.velocity[tile][cell] -= fall * (held[kLift] / (1 + std::max(0.0F, held[kLift]) / 2));
      sources_[tile][cell] = burnt * expansion;
    }
  });
}

// The air resists a body's acceleration only in its next step, which would make a light body swing ever wider. So a
// push moves toward the pressure's by the body's share of its mass and that of all the air that it could drag along.
void Air::note_pushes(std::span<const Obstacle> obstacles, double density) {
  const double size = state_.cell_size, scale = density * square(size) * size;
  const std::vector<Twist> loads = pressure_loads(tiles_, walls_, state_.pressure, obstacles, size);
  const std::map<BodyId, Twist> before(state_.pushes.begin(), state_.pushes.end());
  state_.pushes.clear();
  for (std::size_t i = 0; i < loads.size(); ++i) {
    const Obstacle& body = obstacles[i];
    if (body.mass == 0 || loads[i] == Twist{}) continue;
    const Twist push{loads[i].linear * (scale / body.mass),
                     inverse(body.inertia()) * loads[i].angular * (scale * size)};
    const double width = 2 * (body.collider->radius + size),
                 share = body.mass / (body.mass + density * square(width) * width);
    const Twist last = before.contains(body.body) ? before.at(body.body) : Twist{};
    state_.pushes.emplace_back(body.body, last + (push - last) * share);
  }
}

void Air::project(double dt, double usual_gravity) {
  // The solve starts from the other half of the last pressure's push.
  const auto half_step = static_cast<float>(dt / 2);
  push_.resize(tiles_.size() + 1);
  push_.back() = {};
  for_all_cells(tiles_,
                [&](std::size_t tile, int cell) { push_[tile][cell] = state_.pressure[tile][cell] * half_step; });
  std::vector<const TileFaces*> faces;
  for (const auto& own : walls_) faces.push_back(own ? &own->faces : nullptr);
  add_inflow(tiles_, walls_, state_.velocity, sources_);
  solver_.solve(tiles_, faces, sources_, push_);
  clear_in_solids(walls_, push_);
  subtract_gradient(tiles_, walls_, push_, state_.velocity, carried_, state_.face_velocity);
  std::swap(state_.velocity, carried_);
  // A sudden start or stop is a blow, and not a pressure that goes on. So what is kept may at most double in a step,
  // from about what gravity gives across one cell.
  const double now = greatest_size(push_) / half_step, before = greatest_size(state_.pressure);
  const auto gain =
      static_cast<float>(kRenewal / half_step * (now > 0 ? std::min(1.0, (2 * before + usual_gravity) / now) : 1));
  for_all_cells(tiles_, [&](std::size_t tile, int cell) {
    state_.pressure[tile][cell] = state_.pressure[tile][cell] * (1 - kRenewal) + push_[tile][cell] * gain;
  });
  blend_acceleration(tiles_, walls_, push_, 1 - kRenewal, gain, state_.acceleration);
  for (Field* field : {&state_.velocity, &state_.acceleration}) extend_into_walls(tiles_, walls_, *field, spare_);
}

double Air::find_fastest(std::span<const Obstacle> obstacles, double body_step) const {
  double fastest = parallel_max(tiles_.size(), 2 * kTilesInTask, 0, [&](std::size_t tile) {
    const Float4 wind = state_.winds[tile].at(kTileWidth / 2, kTileWidth / 2, kTileWidth / 2);
    Float4 most{}, sum{};
    for (const Float4& own : state_.velocity[tile]) {
      most = most < lane_size(own + wind) ? lane_size(own + wind) : most;
      sum += own;
    }
    return std::isfinite(lane_sum(sum)) ? double{std::max({most[0], most[1], most[2]})} : kInfinity;
  });
  for (const Obstacle& body : obstacles) {
    const double speed = length(body.own_move().linear) / body_step;
    if (body.collider->radius > 2 * state_.cell_size) fastest = std::max(fastest, speed * kTravel / kBodyTravel);
  }
  return fastest;
}

// It ends `early` seconds before the time of the surroundings.
void Air::step(const Surroundings& surroundings, double dt, double early) {
  regrid(surroundings);
  state_.fastest = 0;
  if (tiles_.size() == 0) {
    state_.pushes.clear();
    return state_.face_velocity.assign(1, {});
  }
  std::vector<Obstacle> obstacles;
  if (surroundings.obstacles_in) obstacles = surroundings.obstacles_in(world_bounds(state_.keys, state_.cell_size));
  // The flow that is found now serves puffs until the air and they have both stepped again, so it is that around the
  // bodies halfway there.
  for (Obstacle& body : obstacles) move_ahead(body, (std::max(dt, surroundings.dt) / 2 - early) / surroundings.dt);
  walls_.resize(tiles_.size());
  parallel_for(tiles_.size(), kTilesInTask, [&](std::size_t tile) {
    walls_[tile] = find_walls(state_.keys[tile], state_.cell_size, state_.winds[tile], obstacles, surroundings.dt,
                              std::sqrt(surroundings.usual_gravity * state_.cell_size));
  });

  carry(dt);
  take_up_puffs(state_, tiles_);
  react(surroundings.gravity, dt);
  project(dt, surroundings.usual_gravity);
  if (description_.pushes_bodies) note_pushes(obstacles, surroundings.density);
  state_.fastest = find_fastest(obstacles, surroundings.dt);
}

bool Air::keep_up(const Surroundings& surroundings) {
  if (state_.keys.empty()) {
    state_.time = surroundings.time - surroundings.dt;
    if (state_.puffs.empty()) return true;
  }
  const double behind = surroundings.time - state_.time;
  const double longest = std::min(kLongestStep * std::sqrt(state_.cell_size / surroundings.usual_gravity),
                                  kTravel * state_.cell_size / state_.fastest);
  if (!state_.keys.empty() && behind + surroundings.dt <= longest) return true;
  const double substeps = std::min<double>(std::ceil(behind / longest - 1e-6), kMostSubsteps);
  for (int substep = 0; substep < substeps && state_.fastest < kInfinity; ++substep)
    step(surroundings, behind / substeps, behind / substeps * (substeps - 1 - substep));
  state_.time = surroundings.time;
  return state_.fastest < kInfinity;
}

AirSample Air::sample(double time) const {
  const auto lead = static_cast<float>((time - state_.time) / state_.cell_size);
  const Flow flow{tiles_, state_.velocity, state_.winds, lead, origins_};
  find_origins(flow);
  advect(flow, state_.contents, 0, carried_, spare_);
  const auto shows = [](Float4 held) {
    return held[kDensity] >= kTrace[kDensity] || std::abs(held[kHeat]) >= kTrace[kHeat];
  };
  std::vector<std::uint8_t> is_shown(tiles_.size());
  parallel_for(tiles_.size(), 4 * kTilesInTask,
               [&](std::size_t tile) { is_shown[tile] = std::ranges::any_of(carried_[tile], shows) ? 1 : 0; });
  AirSample sample{state_.cell_size};
  std::vector<std::size_t> shown;
  for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
    if (is_shown[tile] == 0) continue;
    shown.push_back(tile);
    sample.tiles.push_back(state_.keys[tile]);
  }
  sample.density.resize(shown.size() * kTileCells);
  sample.heat.resize(sample.density.size());
  sample.velocity.resize(3 * sample.density.size());
  parallel_for(shown.size(), kTilesInTask, [&](std::size_t i) {
    for_cells([&](int cell, int x, int y, int z) {
      const Float4 held = carried_[shown[i]][cell];
      if (!shows(held)) return;
      const std::size_t at = i * kTileCells + cell;
      sample.density[at] = shortened(held[kDensity]);
      sample.heat[at] = shortened(held[kHeat]);
      const Float4 velocity = state_.velocity[shown[i]][cell] + state_.winds[shown[i]].at(x, y, z);
      for (int axis = 0; axis < 3; ++axis) sample.velocity[3 * at + axis] = shortened(velocity[axis]);
    });
  });
  return sample;
}

}  // namespace kiln::air
